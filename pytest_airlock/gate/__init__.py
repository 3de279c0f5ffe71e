"""Judging a team's own upgrade on a local fork, with no airlock deployed."""
