"""Finding, installing and running forge, anvil and solc."""
