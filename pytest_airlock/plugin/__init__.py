"""The pytest plugin. pytest imports it on every run, so its modules import the rest only when it is used."""

from importlib import import_module

import pytest

_MODULES = ("forks", "isolation", "fixtures", "summary", "forge_tests", "gate", "stack")


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    # For each name in `pytest_plugins`, pytest would search every installed package's entry points again.
    for name in _MODULES:
        pluginmanager.register(import_module(f"{__name__}.{name}"))
