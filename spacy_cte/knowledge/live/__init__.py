"""The parts of `fetch_kb`: the client of the Wikimedia services, and what is asked of it."""
