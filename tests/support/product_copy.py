"""A copy of the product, for a test to change and run."""

import shutil
import sys

from s3rm.bundle import ROOT


def copy_product(folder):
    """Returns the copy, and the arguments with which `new_stack` runs it."""
    copy = folder / "product"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "tests", "__pycache__"))
    program = (sys.executable, "-c", "from s3rm.admin.cli import main; main()", "up")
    return copy, {"program": program, "PYTHONPATH": copy / "adapter"}
