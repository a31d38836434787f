"""Keeps what has moved reachable under its released name. Nothing is imported until it is used."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, spec_from_loader
from types import ModuleType

# Old module: new module. A package takes along the modules in it that have no row of their own.
MODULES: dict[str, str] = {
    "s3rm.admin.accounts": "s3rm.admin.instance.accounts",
    "s3rm.admin.bootstrap": "s3rm.admin.running.bootstrap",
    "s3rm.admin.checkup": "s3rm.admin.running.checkup",
    "s3rm.admin.credentials": "s3rm.admin.instance.credentials",
    "s3rm.admin.database": "s3rm.admin.instance.database",
    "s3rm.admin.demo": "s3rm.admin.exchange.demo",
    "s3rm.admin.embedded": "s3rm.admin.running.embedded",
    "s3rm.admin.embedding_model": "s3rm.admin.models.embedding_model",
    "s3rm.admin.exporting": "s3rm.admin.exchange.exporting",
    "s3rm.admin.formulas": "s3rm.admin.exchange.formulas",
    "s3rm.admin.gguf_export": "s3rm.admin.models.gguf_export",
    "s3rm.admin.importing": "s3rm.admin.exchange.importing",
    "s3rm.admin.installation": "s3rm.admin.instance.installation",
    "s3rm.admin.integrity": "s3rm.admin.history.integrity",
    "s3rm.admin.lab": "s3rm.admin.instance.lab",
    "s3rm.admin.managed_pages": "s3rm.admin.pages.managed_pages",
    "s3rm.admin.mediawiki": "s3rm.admin.system.mediawiki",
    "s3rm.admin.optional_extensions": "s3rm.admin.instance.optional_extensions",
    "s3rm.admin.php": "s3rm.admin.system.php",
    "s3rm.admin.private_files": "s3rm.admin.system.private_files",
    "s3rm.admin.probes": "s3rm.admin.system.probes",
    "s3rm.admin.programs": "s3rm.admin.system.programs",
    "s3rm.admin.services": "s3rm.admin.running.services",
    "s3rm.admin.streaming": "s3rm.admin.instance.streaming",
    "s3rm.admin.supervisor": "s3rm.admin.system.supervisor",
    "s3rm.admin.wiki_schema": "s3rm.admin.instance.wiki_schema",
    "s3rm.admin.wiki_settings": "s3rm.admin.instance.wiki_settings",
    "s3rm.oauth.sealing": "s3rm.oauth.envelopes",
    "s3rm.server.access": "s3rm.web.access",
    "s3rm.server.admission": "s3rm.web.admission",
    "s3rm.server.bodies": "s3rm.web.bodies",
    "s3rm.server.guard": "s3rm.web.guard",
    "s3rm.server.logs": "s3rm.web.logs",
    "s3rm.server.metrics": "s3rm.web.metrics",
    "s3rm.server.settings": "s3rm.web.settings",
}

# Old `module.name`: new `module.name`, for a name that did not stay or move with its module.
NAMES: dict[str, str] = {
    "s3rm.admin.client_setup.clients.Entry": "s3rm.lesson_schema.Json",
    "s3rm.mirror.store.Entry": "s3rm.mirror.store.StoredLesson",
    "s3rm.oauth.sealing.Seal": "s3rm.oauth.envelopes.Envelope",
    "s3rm.server.access.sha256_hex": "s3rm.hashes.sha256_hex",
    "s3rm.tools.validation.without_padding": "s3rm.unicode.without_padding",
    "s3rm.wiki.addresses.LOOPBACK_HOSTS": "s3rm.urls.LOOPBACK_HOSTS",
}


def install() -> None:
    sys.meta_path.insert(0, _Finder())
    _forward(sys.modules["s3rm"])


def _present_name(module: str) -> str:
    parent, _, child = module.rpartition(".")
    return MODULES.get(module) or (f"{_present_name(parent)}.{child}" if parent else module)


def _departed_from(module: str) -> dict[str, str]:
    """The attributes that this module answers for, each with its old full name."""
    paths = (old.rpartition(".") for old in (*MODULES, *NAMES))
    return {
        name: f"{parent}.{name}" for parent, _, name in paths if _present_name(parent) == module
    }


def _forward(module: ModuleType) -> None:
    def missing_attribute(name: str) -> object:
        departed = _departed_from(module.__name__)
        if name == "__all__":
            moved = [each for each, old in departed.items() if old in NAMES]
            return [each for each in (*vars(module), *moved) if not each.startswith("_")]
        if name not in departed:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        if departed[name] in MODULES:
            return import_module(MODULES[departed[name]])
        home, _, new_name = NAMES[departed[name]].rpartition(".")
        return getattr(import_module(home), new_name)

    vars(module)["__getattr__"] = missing_attribute


class _MovedLoader(SourceFileLoader):
    """Gives the new module itself. It knows the new file, so `python -m` works too."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[self.name] = import_module(_present_name(self.name))


class _ForwardingLoader(SourceFileLoader):
    """Loads a module that something has left. One that is gone has no path, and starts empty."""

    def exec_module(self, module: ModuleType) -> None:
        _forward(module)
        if self.path:
            super().exec_module(module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("s3rm."):
            return None
        if _present_name(name) != name:
            new = find_spec(_present_name(name))
            if new is None:
                return None
            is_package = new.submodule_search_locations is not None
            return ModuleSpec(name, _MovedLoader(name, new.origin or ""), is_package=is_package)
        holds_old_names = any(old.startswith(f"{name}.") for old in (*MODULES, *NAMES))
        if not holds_old_names and not _departed_from(name):
            return None
        found = PathFinder.find_spec(name, path)
        if found and found.origin:
            return spec_from_loader(name, _ForwardingLoader(name, found.origin))
        return ModuleSpec(name, _ForwardingLoader(name, ""), is_package=True)
