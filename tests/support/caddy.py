"""A real Caddy with the shipped Caddyfile, on `localhost` with a certificate of its own."""

import ssl
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from s3rm import bundle
from s3rm.admin.system import programs
from support.stack import Process, clean_environment, free_ports


def program_or_skip(*names):
    return programs.find(*names) or pytest.skip(f"{names[0]} is not installed")


@contextmanager
def caddy(folder, *, adapters, wiki_url, proxy_secret, port=None):
    """Serves https://localhost:PORT in front of the given URLs.

    `port` is the first of two free ones. Yields `url`, `mcp_url`, `log_path`, and `tls`,
    an SSL context that trusts this Caddy.
    """
    folder, port = Path(folder), port or free_ports(2)
    env = clean_environment(
        S3RM_DOMAIN="localhost",
        S3RM_HTTPS_PORT=port,
        S3RM_HTTP_PORT=port + 1,
        S3RM_MCP_UPSTREAMS=" ".join(urlsplit(url).netloc for url in adapters),
        S3RM_WIKI_UPSTREAMS=urlsplit(wiki_url).netloc,
        S3RM_MCP_PROXY_SECRET=proxy_secret,
        S3RM_BIND="127.0.0.1",
        XDG_DATA_HOME=folder,
        XDG_CONFIG_HOME=folder,
    )
    command = [program_or_skip("caddy"), "run", "--config", bundle.ROOT / "deploy" / "Caddyfile"]
    authority = folder / "caddy/pki/authorities/local/root.crt"

    def trusted():
        try:
            ssl.get_server_certificate(("localhost", port), ca_certs=str(authority), timeout=10)
        except OSError:
            return False
        return True

    with Process(command, env, folder / "caddy.log") as process:
        process.wait_until(trusted)
        url = f"https://localhost:{port}"
        yield SimpleNamespace(
            url=url,
            mcp_url=f"{url}/mcp",
            log_path=process.log,
            authority=authority,
            tls=ssl.create_default_context(cafile=authority),
        )
