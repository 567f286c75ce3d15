"""Documents in, records out.

`readers` turns files into `passages`, through `formats` and `cutting`. `batches` groups them, an
`extractor` makes their `records`, and `runner` does all that on many cores. `saved` reads records
back, and `graph`, `exports` and `viewer` are made from records alone.
"""
