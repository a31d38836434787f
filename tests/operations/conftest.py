import pytest

from support.caddy import program_or_skip


@pytest.fixture(params=["new_stack", "new_lab"], ids=["sqlite", "mariadb"])
def new_installation(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def folder_repository(tmp_path):
    program_or_skip("restic")
    return {"S3RM_BACKUP_REPOSITORY": tmp_path / "first", "S3RM_BACKUP_PASSWORD": "first password"}
