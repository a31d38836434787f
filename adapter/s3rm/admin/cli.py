"""The `s3rm` program, which imports only the command that was asked for."""

import importlib
import pkgutil
from typing import Any

import click

from s3rm.admin import commands
from s3rm.environment import SettingError

_MODULES = {
    module.name.rstrip("_").replace("_", "-"): f"{commands.__name__}.{module.name}"
    for module in pkgutil.iter_modules(commands.__path__)
    if not module.name.startswith("_")
}


class _BadSetting(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = importlib.import_module(_MODULES[cmd_name]).command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SettingError as error:
            raise _BadSetting(str(error)) from None
        except BrokenPipeError:
            raise  # Click ends quietly on this one.
        except OSError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="s3rm")
def main() -> None:
    """Run and look after S3 Research Memory."""
