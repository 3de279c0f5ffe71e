"""The pytest entry point. It imports nothing heavy."""
