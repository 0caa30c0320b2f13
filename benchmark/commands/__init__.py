"""One module per `bench` command. Each parses its options and calls one library function."""
