"""Deploying and driving the airlock contracts."""
