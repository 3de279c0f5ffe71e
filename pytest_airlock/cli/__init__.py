"""The `airlock` command."""
