"""The scenarios that `airlock demo` runs."""
