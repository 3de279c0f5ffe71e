"""Reading and writing airlock.yaml."""
