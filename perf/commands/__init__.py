"""Times every `bench` command and its Python call, beside got10k where it does the same job."""
