"""Proposal in, signed report on chain out."""
