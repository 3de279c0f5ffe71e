"""One verdict, rendered many ways."""
