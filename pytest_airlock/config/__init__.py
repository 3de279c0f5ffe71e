"""Reading and writing airlock.yaml."""

FILE_NAME = "airlock.yaml"
