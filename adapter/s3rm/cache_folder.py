"""Folders for what can be made again."""

from pathlib import Path

# Backup programs skip a folder with this standard tag (https://bford.info/cachedir/).
_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"


def make_cache_folder(folder: Path) -> None:
    """Only its owner can enter it, and it belongs in no backup."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    (tag := folder / "CACHEDIR.TAG").touch(0o600)
    tag.write_text(_TAG)
