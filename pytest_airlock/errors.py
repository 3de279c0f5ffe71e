"""Errors that a user can act on. Front doors print the message, with no traceback."""


class AirlockError(Exception):
    """The message names the cause and the fix, and holds no secret."""

    exit_code = 2


class InputError(AirlockError):
    """Bad input or configuration: trying again will not help."""


class OutageError(AirlockError):
    """A node or a tool did not answer. It says nothing about the candidate."""

    exit_code = 3
