"""JSON-RPC, anvil, contracts and snapshots."""
