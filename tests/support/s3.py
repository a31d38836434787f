"""A real S3-compatible server: SeaweedFS, on loopback."""

import json
from contextlib import contextmanager
from types import SimpleNamespace

from s3rm.admin.system import probes
from support.caddy import program_or_skip
from support.stack import Process, free_ports


@contextmanager
def s3_server(folder):
    command = [program_or_skip("weed"), "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    keys = {"accessKey": "test-key-id", "secretKey": "test-secret-key"}
    identity = {"name": "backup", "credentials": [keys], "actions": ["Admin", "Read", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (folder / "s3").mkdir()
    ports = {part: free_ports(2) for part in ("master", "volume", "filer", "s3")}
    for part, port in ports.items():
        command += [f"-{part}.port={port}", f"-{part}.port.grpc={port + 1}"]
    command += [f"-dir={folder / 's3'}", f"-s3.config={folder / 's3.json'}", "-volume.max=100"]
    command += ["-master.volumeSizeLimitMB=16", "-volume.minFreeSpace=0", "-s3.port.iceberg=0"]
    command += ["-master.telemetry=false"]
    url = f"http://127.0.0.1:{ports['s3']}"
    with Process(command, None, folder / "s3.log", cwd=folder) as process:
        process.wait_until(lambda: probes.answers(f"{url}/status"))
        try:
            yield SimpleNamespace(url=url, key_id=keys["accessKey"], secret=keys["secretKey"])
        finally:
            # Its orderly shutdown takes half a minute.
            process.kill()
