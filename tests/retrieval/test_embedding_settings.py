import pytest

from s3rm.environment import Environment, SettingError
from s3rm.retrieval.embedding.settings import EmbeddingSettings

INSECURE = {"ALLOW_INSECURE_HTTP": "true", "INSECURE_HTTP_HOSTS": "other, Embedding"}


def read(**values):
    values = {"PROVIDER": "openai", "URL": "https://example.org/v1", **values}
    return EmbeddingSettings.read(
        Environment({f"S3RM_EMBEDDING_{k}": v for k, v in values.items()})
    )


def test_semantic_search_is_off_by_default():
    assert read(PROVIDER="") is None


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"URL": "https://example.org/api/v1/"}, "https://example.org/api/v1/embeddings"),
        ({"URL": "http://localhost:11434"}, "http://localhost:11434/v1/embeddings"),
        ({"URL": "http://[::1]/v1/embeddings?v=2"}, "http://[::1]/v1/embeddings?v=2"),
        ({"URL": "http://embedding:8080/v1", **INSECURE}, "http://embedding:8080/v1/embeddings"),
    ],
)
def test_the_url_may_be_a_host_a_base_or_the_route(values, expected):
    assert read(**values).url == expected


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"URL": "http://embedding/v1"}, "https"),
        ({"URL": "http://embedding/v1", "ALLOW_INSECURE_HTTP": "true"}, "https"),
        ({"URL": "http://embedding/v1", "INSECURE_HTTP_HOSTS": "embedding"}, "https"),
        ({"URL": "http://embedding.example.org/v1", **INSECURE}, "https"),
        ({"URL": "http://127.0.0.1.example.org/v1"}, "https"),
        ({"URL": "https://me:hush@example.org"}, "password"),
        ({"URL": "https://example.org:port"}, "S3RM_EMBEDDING_URL"),
        ({"URL": "example.org"}, "S3RM_EMBEDDING_URL"),
        ({"URL": ""}, "S3RM_EMBEDDING_URL"),
        ({"API_KEY": "hush\nhush"}, "S3RM_EMBEDDING_API_KEY"),
        ({"PROVIDER": "cloud"}, "S3RM_EMBEDDING_PROVIDER"),
        ({"PROVIDER": "local", "MODEL": "unknown"}, "S3RM_EMBEDDING_MODEL_DIR"),
        ({"CACHE": "true"}, "S3RM_STATE_DIR"),
    ],
)
def test_a_bad_setting_is_named_and_not_echoed(values, named):
    with pytest.raises(SettingError, match=named) as refusal:
        read(**values)
    assert "hush" not in str(refusal.value)
