"""Judge proxy upgrades on an anvil fork, and test Foundry projects from pytest."""
