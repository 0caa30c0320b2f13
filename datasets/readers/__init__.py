"""One reader for each layout on disk. A reader lists a dataset; `datasets.loading` then reads what is wanted."""
