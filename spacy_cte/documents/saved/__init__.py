"""Records that an earlier run saved: reading and checking them, and their versions."""
