"""The failure that a tool reports to an agent."""

from typing import Any


class ToolError(Exception):
    """A failed call. `code` is stable; `message` names the cause and the next step."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.details = details
