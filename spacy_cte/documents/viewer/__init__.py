"""A page for browsing facts, in one file that needs no network."""
