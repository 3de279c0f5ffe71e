"""The pytest plugin. pytest imports it on every run, so its modules import the rest only when it is used."""

# Each comes after those that it imports, or pytest warns that it cannot rewrite their assertions.
pytest_plugins = [
    "pytest_airlock.plugin.forks",
    "pytest_airlock.plugin.isolation",
    "pytest_airlock.plugin.fixtures",
    "pytest_airlock.plugin.summary",
    "pytest_airlock.plugin.forge_tests",
    "pytest_airlock.plugin.gate",
    "pytest_airlock.plugin.stack",
]
