import pytest

from s3rm.admin.instance import credentials
from s3rm.admin.system.private_files import read_env, update_env
from support.stack import run_s3rm


def publish(folder, domain="localhost", address="127.0.0.1"):
    return run_s3rm("domain", domain, "--expected-ip", address, "--data", folder)


def test_init_makes_distinct_secrets_once(tmp_path):
    run_s3rm("init", "--data", tmp_path)
    first = (tmp_path / ".env").read_text()
    secrets = [v for name, v in read_env(tmp_path / ".env").items() if credentials.is_secret(name)]
    assert len(set(secrets)) == len(secrets) == 8
    run_s3rm("init", "--data", tmp_path)
    assert (tmp_path / ".env").read_text() == first


def test_publishing_records_the_address_and_hands_over_the_token(tmp_path):
    update_env(tmp_path / ".env", {"COMPOSE_PROFILES": "embedding", "S3RM_MCP_TOKEN": "t" * 40})

    for _ in range(2):
        result = publish(tmp_path, "LocalHost")

        assert result.returncode == 0, result.stderr
        settings = read_env(tmp_path / ".env")
        assert settings["S3RM_MCP_PUBLIC_URL"] == "https://localhost/mcp"
        assert settings["S3RM_WIKI_PUBLIC_URL"] == "https://localhost"
        assert settings["COMPOSE_PROFILES"] == "embedding,domain"
        assert settings["S3RM_MCP_TOKEN_SHA256"] == credentials.token_hash("t" * 40)
        assert "t" * 40 not in (tmp_path / ".env").read_text() + result.stdout
        assert read_env(tmp_path / "handover.env") == {
            "S3RM_MCP_URL": "https://localhost/mcp",
            "S3RM_MCP_TOKEN": "t" * 40,
        }
        assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}


@pytest.mark.parametrize(
    ("domain", "address", "cause"),
    [
        ("localhost", "192.0.2.1", "not to 192.0.2.1"),
        ("localhost", "nonsense", "--expected-ip"),
        ("https://localhost/", "127.0.0.1", "bare host name"),
        ("127.0.0.1", "127.0.0.1", "bare host name"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, domain, address, cause):
    result = publish(tmp_path, domain, address)
    assert result.returncode != 0
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())
