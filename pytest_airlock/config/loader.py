"""airlock.yaml, read and checked. Every mistake is reported with its key and line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pytest_airlock.config.document import Document, read_document
from pytest_airlock.config.oracle import OracleConfig
from pytest_airlock.config.schema import Settings
from pytest_airlock.config.section import Mistake
from pytest_airlock.errors import InputError

_MAX_SHOWN = 10
_PLAIN_WORDS = {
    "missing": "is missing.",
    "extra_forbidden": "unknown key.",
    "string_too_short": "is empty.",
    "string_type": "give one value here.",
    "bool_parsing": "give true or false.",
    "dict_type": "expected keys and values here.",
}


@dataclass(frozen=True)
class Config:
    settings: Settings
    document: Document

    @property
    def root(self) -> Path:
        """The folder that the file's relative paths count from."""
        return self.document.path.absolute().parent

    @property
    def oracle(self) -> OracleConfig:
        return self.settings.oracle


def load_config(path: Path) -> Config:
    document = read_document(path)
    try:
        return Config(Settings.model_validate({} if document.content is None else document.content), document)
    except ValidationError as invalid:
        raise InputError("\n".join(_describe(document, error) for error in invalid.errors()[:_MAX_SHOWN])) from None


def _describe(document: Document, error: Any) -> str:
    cause = error.get("ctx", {}).get("error")
    location = (*error["loc"], *(cause.location if isinstance(cause, Mistake) else ()))
    problem = str(cause) if isinstance(cause, ValueError) else _PLAIN_WORDS.get(error["type"], f"{error['msg']}.")
    return document.describe(location, problem)
