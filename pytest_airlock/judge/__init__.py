"""State and candidate in, verdict out: no pytest, no secrets, no real transaction."""
