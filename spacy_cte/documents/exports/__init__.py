"""One module for each format that records can be written in."""
