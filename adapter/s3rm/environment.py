"""Typed reading of `S3RM_*` settings, with errors that name the setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

_Number = TypeVar("_Number", int, float)


class SettingError(Exception):
    """A setting is missing or wrong. The message never repeats its value."""


@dataclass(frozen=True)
class Environment:
    """Settings by name. A blank one counts as unset, as Compose passes unset ones that way."""

    values: Mapping[str, str]

    def text(self, name: str, default: str = "") -> str:
        return self.values.get(name, "").strip() or default

    def required(self, name: str) -> str:
        value = self.text(name)
        if not value:
            raise SettingError(f"{name} must be set.")
        return value

    def choice(self, name: str, allowed: Sequence[str], default: str) -> str:
        value = self.text(name, default).lower()
        if value not in allowed:
            raise SettingError(f"{name} must be one of: {', '.join(allowed)}.")
        return value

    def flag(self, name: str, *, default: bool = False) -> bool:
        return self.choice(name, ("true", "false"), str(default).lower()) == "true"

    def number(self, name: str, default: _Number, low: _Number, high: _Number) -> _Number:
        """Reads a number of the default's type."""
        kind = "a whole number" if isinstance(default, int) else "a number"
        error = SettingError(f"{name} must be {kind} from {low} to {high}.")
        try:
            value = type(default)(self.text(name, str(default)))
        except ValueError:
            raise error from None
        if not low <= value <= high:
            raise error
        return value

    def items(self, name: str) -> tuple[str, ...]:
        """Reads a comma-separated list."""
        return tuple(item.strip() for item in self.text(name).split(",") if item.strip())
