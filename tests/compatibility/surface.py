"""Describes what other programs can use of the product, alike for a release and for today."""

import dis
import inspect
import json
import re
from importlib import import_module
from pathlib import Path

import click

from s3rm import bundle
from s3rm.admin.backup import repository

HERE = Path(__file__).parent
RELEASES = sorted(HERE.glob("release-*"))
_SETTING_READERS = {
    "program": ("adapter/**/*.py", "*.php", "settings/*", "deploy/*.php"),
    "deployment": ("compose.yaml", "deploy/*", "scripts/*"),
}


def recorded(release, part):
    return json.loads((release / f"{part}.json").read_text())


def text_of(*patterns):
    files = (file for pattern in patterns for file in bundle.ROOT.glob(pattern))
    return "\n".join(file.read_text() for file in files if file.is_file())


def settings():
    """Compose passing a setting on does not show that the program still reads it."""
    found = {
        reader: set(re.findall(r"\bS3RM_[A-Z0-9_]*[A-Z0-9]\b", text_of(*patterns)))
        for reader, patterns in _SETTING_READERS.items()
    }
    found["program"] |= repository.SETTINGS
    return {f"{reader} settings": sorted(names) for reader, names in found.items()}


def shell_scripts():
    scripts = [path.name for path in bundle.ROOT.glob("scripts/*") if path.stat().st_mode & 0o100]
    cases = re.findall(r"^\s*([a-z][\w |-]*)\)", text_of("scripts/lab"), re.MULTILINE)
    commands = [f"lab {word.strip()}" for case in cases for word in case.split("|")]
    return {"scripts": sorted(scripts + commands)}


def commands(command, name="s3rm"):
    """For each command, whether each of its flags and arguments is required."""
    context = click.Context(command, **command.context_settings)
    parameters = command.get_params(context)
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    required = {}
    for each in parameters:
        if each in arguments:
            spellings = [f"argument {arguments.index(each)}"]
        else:
            spellings = [
                flag + "=" * (not each.is_flag) for flag in each.opts + each.secondary_opts
            ]
        required |= dict.fromkeys(spellings, each.required)
        if each.multiple or each.nargs == -1:
            required[f"{spellings[0]} repeated"] = False
        for choice in getattr(each.type, "choices", ()):
            required[f"{spellings[0]} {choice}"] = False
    found = {name: required}
    if isinstance(command, click.Group):
        for word in command.list_commands(context):
            found |= commands(command.get_command(context, word), f"{name} {word}")
    return found


def _php_classes():
    source = bundle.ROOT / "extension/src"
    paths = (path.relative_to(source).with_suffix("") for path in source.glob("**/[A-Z]*.php"))
    return sorted(
        "\\".join(("S3ResearchMemory", *path.parts))
        for path in paths
        if not path.name.endswith("Wiring")
    )


def wiki(stack, old_classes=()):
    classes = sorted({*_php_classes(), *old_classes})
    result = stack.maintenance(str(HERE / "probe"), stdin=json.dumps(classes))
    assert result.returncode == 0, result.stdout + result.stderr
    found, source = json.loads(result.stdout), text_of("extension/src/**/*.php")
    names = found["names"]
    names["wiki settings read"] = [name for name in names["wiki settings"] if f"'{name}'" in source]
    return found


def python_object(path):
    """The members of a class, the signature of a function, or None for what is gone."""
    module, _, name = path.rpartition(".")
    try:
        found = getattr(import_module(module), name)
    except (ImportError, AttributeError):
        return None
    return _members(found) if inspect.isclass(found) else _signature(found, "function")


def _members(cls):
    members = {}
    for base in reversed([each for each in cls.__mro__ if each.__module__.startswith("s3rm")]):
        members |= dict.fromkeys(inspect.get_annotations(base), "attribute")
        for name, member in vars(base).items():
            if isinstance(member, staticmethod | classmethod):
                members[name] = _signature(getattr(cls, name), "static")
            elif inspect.isfunction(member):
                members[name] = _signature(member, "method")
            else:
                members[name] = "attribute"
        if inspect.isfunction(constructor := vars(base).get("__init__")):
            steps = dis.get_instructions(constructor)
            members |= {step.argval: "attribute" for step in steps if step.opname == "STORE_ATTR"}
    if issubclass(cls, tuple):
        members["__init__"] = _signature(cls.__new__, "method")
    elif cls.__init__ is object.__init__:
        members["__init__"] = "method()"
    protocol = r"__(init|call|len|contains|getitem|a?iter|a?enter|a?exit)__|[^_].*"
    return {name: member for name, member in members.items() if re.fullmatch(protocol, name)}


def _signature(function, kind):
    words = []
    for each in list(inspect.signature(function).parameters.values())[kind == "method" :]:
        if each.kind is each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind)
        words.append(f"{stars}_=" if stars else each.name + "=" * (each.default is not each.empty))
    return "async " * inspect.iscoroutinefunction(function) + f"{kind}({', '.join(words)})"
