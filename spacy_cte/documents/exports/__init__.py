"""Records out: `writers` chooses among the formats, which have a module each."""
