"""One reader for each layout on disk. A reader lists a dataset, and `loading` reads what is wanted."""
