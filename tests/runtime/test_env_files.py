import errno
from pathlib import Path

from click.testing import CliRunner

from s3rm.admin.cli import main
from s3rm.admin.instance.installation import Installation
from s3rm.admin.system.private_files import read_env, update_env


def test_an_update_keeps_the_rest_of_a_file_saved_on_windows(tmp_path):
    file = tmp_path / ".env"
    file.write_bytes("\ufeffA=1\r\n# 설명\r\nexport B = 2\r\nC=3\r\nA=4".encode())
    assert read_env(file) == {"A": "4", "B": "2", "C": "3"}

    update_env(file, {"A": "5", "C": "", "D": "it's $HOME # 연구실"})

    assert read_env(file) == {"A": "5", "B": "2", "D": "it's $HOME # 연구실"}
    assert "# 설명" in file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_file_mounted_into_a_container_is_rewritten(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    file = tmp_path / ".env"
    update_env(file, {"A": "1"})
    monkeypatch.setattr(Path, "replace", refuse)
    update_env(file, {"A": "2"})
    assert read_env(file) == {"A": "2"}
    assert list(tmp_path.iterdir()) == [file]


def test_the_environment_wins_over_the_file_unless_it_is_blank(tmp_path):
    update_env(tmp_path / ".env", {"S3RM_WIKI_NAME": "File", "S3RM_WIKI_LANGUAGE": "ko"})
    given = {"S3RM_WIKI_NAME": "Environment", "S3RM_WIKI_LANGUAGE": ""}
    settings = Installation.at(tmp_path, given).settings
    assert settings.text("S3RM_WIKI_NAME") == "Environment"
    assert settings.text("S3RM_WIKI_LANGUAGE") == "ko"


def test_a_file_that_is_not_utf8_is_named_in_one_line(tmp_path):
    (tmp_path / ".env").write_bytes("S3RM_PORT=1\n# 메모\n".encode("cp949"))
    result = CliRunner().invoke(main, ["up", "--data", str(tmp_path)])
    assert (
        result.output == f"Error: Line 2 of {tmp_path / '.env'} is not UTF-8. Save it as UTF-8.\n"
    )
