"""A reader for each format of dump. `sources` opens the files."""
