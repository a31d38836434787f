"""The two tables of aliases, each tried in a new process with rows made up for the test."""

import subprocess
import sys

import pytest

from s3rm import bundle

PYTHON_ROWS = """
import sys, s3rm.aliases
from importlib.util import find_spec
s3rm.__path__.append(sys.argv[1])
s3rm.aliases.MODULES.update({
    "s3rm.old": "s3rm.new.kept",
    "s3rm.old_package": "s3rm.new",
    "s3rm.old_package.stray": "s3rm.other",
    "s3rm.gone.deep.inner": "s3rm.other",
    "s3rm.other_admin": "s3rm.admin.cli",
})
s3rm.aliases.NAMES.update({
    "s3rm.other.Left": "s3rm.new.kept.Kept",
    "s3rm.old.Split": "s3rm.other.Other",
    "s3rm.dissolved.Name": "s3rm.other.Other",
    "s3rm.environment.main": "s3rm.admin.cli.main",
})
"""
PYTHON_USES = {
    "module": "import s3rm.old, s3rm.new.kept as new; assert s3rm.old is new",
    "module keeps its name": "import s3rm.old as old; assert old.__spec__.name == 's3rm.new.kept'",
    "attribute": "assert s3rm.old.Kept is s3rm.new.kept.Kept",
    "package": "from s3rm.old_package.kept import Kept; assert Kept is s3rm.new.kept.Kept",
    "left a moved package": "from s3rm.old_package import stray; assert stray is s3rm.other",
    "left a lost package": "import s3rm.gone.deep.inner as old; assert old is s3rm.other",
    "name": "from s3rm.other import Left, Other; assert Left is s3rm.new.kept.Kept",
    "left a moved module": "from s3rm.old import Split, Kept; assert Split is s3rm.other.Other",
    "left a lost module": "from s3rm.dissolved import Name; assert Name is s3rm.other.Other",
    "star": "from s3rm.other import *; assert Left is not Other",
    "-m": "import runpy; assert runpy.run_module('s3rm.old', run_name='__main__')['RUN']",
    "lazy": "import s3rm.server.__main__; assert 's3rm.admin' not in sys.modules",
    "unknown name": "import s3rm.other; assert not hasattr(s3rm.other, 'absent')",
    "unknown module": "assert not find_spec('s3rm.old_package.x')",
}

PHP_ROWS = r"""
use S3ResearchMemory\{Aliases, Model\Problem, Model\Text, Rules\Past};
require "$argv[1]/extension/src/Aliases.php";
$register = fn () => Aliases::register( [
    'Old\Text' => Text::class, 'Older\Text' => Text::class, 'Old\Past' => Past::class
] );
$autoload = fn () => require "$argv[1]/tests/php/bootstrap.php";
$require = fn () => require_once "$argv[1]/extension/src/Model/Text.php";
$text = fn () => ( new ReflectionClass( Text::class ) )->newInstanceWithoutConstructor();
$takesOld = fn ( Old\Text $text ) => $text instanceof Older\Text;
"""
PHP_USES = {
    "no other autoloader": r"$register(); $ok = is_a( 'Old\Text', Text::class, true );",
    "old type hint": "$autoload(); $register(); $ok = $takesOld( $text() );",
    "required before": "$require(); $register(); $ok = $takesOld( $text() );",
    "required between": "$register(); $require(); $register(); $ok = $takesOld( $text() );",
    "interface": r"$autoload(); $register(); $ok = interface_exists( 'Old\Past' );",
    "lazy": "$register(); $ok = !class_exists( Text::class, false );",
    "other classes": "$autoload(); $register(); $ok = class_exists( Problem::class );",
}


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    return result.stdout + result.stderr


@pytest.mark.parametrize("use", PYTHON_USES.values(), ids=PYTHON_USES)
def test_an_old_python_name_gives_the_same_object(use, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new/__init__.py").touch()
    (tmp_path / "new/kept.py").write_text("class Kept: ...\nRUN = __name__ == '__main__'")
    (tmp_path / "other.py").write_text("class Other: ...")
    program = f"{PYTHON_ROWS}\n{use}\nprint('ok')"
    assert output_of(sys.executable, "-c", program, tmp_path) == "ok\n"


@pytest.mark.parametrize("use", PHP_USES.values(), ids=PHP_USES)
def test_an_old_php_name_is_the_same_class(use):
    program = f"{PHP_ROWS} {use} echo $ok ? 'ok' : 'no';"
    assert output_of("php", "-d", "display_errors=1", "-r", program, bundle.ROOT) == "ok"
