"""Puts our entry into a client's file and leaves the rest of it as it was."""

import json
from collections.abc import Callable, MutableMapping
from pathlib import Path
from typing import Any

import click
import tomlkit
from tomlkit.exceptions import TOMLKitError

from s3rm.admin.client_setup import jsonc
from s3rm.admin.client_setup.clients import SERVER_NAME, Client
from s3rm.admin.system.private_files import locked
from s3rm.atomic import replacing
from s3rm.lesson_schema import Json

# What an earlier entry of ours may hold that would clash with the new one.
_REPLACED = ("command", "args", "env", "bearer_token", "bearer_token_env_var")
_USERS_CHOICE = "default_tools_approval_mode"


def write_entry(client: Client, entry: Json) -> Path:
    return edit_file(client.path(), lambda text: merged(text, client, entry))


def edit_file(path: Path, edit: Callable[[str], str]) -> Path:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path.parent):
        _rewrite(path, edit)
    return path


def _rewrite(path: Path, edit: Callable[[str], str]) -> None:
    saved = path.read_bytes() if path.exists() else b""
    try:
        before = saved.decode(json.detect_encoding(saved))
        after = edit(before.replace("\r\n", "\n"))
    except (ValueError, RecursionError, TOMLKitError) as error:
        raise click.ClickException(
            f"{path} cannot be read and was left alone: {error}. "
            "Mend it, or make the change by hand: without --write, the entry is printed."
        ) from None
    with replacing(path, path.stat().st_mode if path.exists() else 0o600) as draft:
        draft.write_text(after, encoding="utf-8", newline="\r\n" if "\r\n" in before else "\n")


def merged(text: str, client: Client, entry: Json) -> str:
    if client.path().suffix == ".toml":
        document = tomlkit.parse(text)
        servers = _table(document.setdefault(client.table, tomlkit.table(is_super_table=True)))
        servers.setdefault(SERVER_NAME, {})
        _update(_table(servers[SERVER_NAME]), entry)
        return document.as_string()
    text = text if text.strip() else "{}\n"
    servers = _table(_table(jsonc.loads(text)).get(client.table) or {})
    present = _table(servers.get(SERVER_NAME, {}))
    before = dict(present)
    _update(present, entry)
    if present == before:
        return text
    return jsonc.with_value(text, [client.table, SERVER_NAME], present)


def _update(present: MutableMapping[str, Any], entry: Json) -> None:
    headers = _table(present.get("headers", {}))
    headers = {name: value for name, value in headers.items() if name.lower() != "authorization"}
    headers |= entry.get("headers", {})
    for name in (*_REPLACED, "headers"):
        if name in present and name not in entry:
            del present[name]
    for name, value in {**entry, **({"headers": headers} if headers else {})}.items():
        if name not in present or (name != _USERS_CHOICE and present[name] != value):
            present[name] = value


def _table(value: object) -> MutableMapping[str, Any]:
    if not isinstance(value, MutableMapping):
        raise ValueError("it does not have the shape of a list of MCP servers")
    return value
