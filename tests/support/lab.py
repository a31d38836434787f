"""The lab deployment as real processes: the commands, files and order of compose.yaml."""

import getpass
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pymysql
import yaml

from s3rm import bundle
from s3rm.admin.instance import credentials, lab
from s3rm.admin.running import services
from s3rm.admin.system import probes
from s3rm.admin.system.private_files import read_env, update_env
from support.caddy import caddy, program_or_skip
from support.stack import S3RM, Deployment, Process, clean_environment, free_ports


class MariaDBServer:
    """One server, on which each installation gets a database of its own."""

    root_password = "root-password-of-the-tests"

    def __init__(self):
        server, installer = program_or_skip("mariadbd"), program_or_skip("mariadb-install-db")
        # Not under pytest's folder, whose path is too long for a socket.
        self.folder = Path(tempfile.mkdtemp(prefix="s3rm-db-"))
        self.port = free_ports()
        self._count = 0
        common = ["--no-defaults", f"--datadir={self.folder}/data", f"--user={getpass.getuser()}"]
        # A starting server deletes every temporary table in its tmpdir, also another server's.
        common += [f"--tmpdir={self.folder}", "--innodb-log-file-size=8M"]
        log = self.folder / "mariadb.log"
        setup = [installer, *common, "--skip-test-db", "--auth-root-authentication-method=normal"]
        assert Process(setup, None, log).wait() == 0, log.read_text()
        (self.folder / "init.sql").write_text(
            "DELETE FROM mysql.global_priv WHERE user = 'root';\nFLUSH PRIVILEGES;\n"
            f"GRANT ALL ON *.* TO root IDENTIFIED BY '{self.root_password}' WITH GRANT OPTION;\n"
        )
        shipped = yaml.safe_load((bundle.ROOT / "compose.yaml").read_text())["services"]["db"]
        command = [server, *common, *shipped["command"], f"--init-file={self.folder}/init.sql"]
        command += ["--bind-address=127.0.0.1", f"--port={self.port}", "--skip-name-resolve"]
        self._command = [*command, f"--socket={self.folder}/socket"]
        self.start()

    def start(self):
        """Also brings the server back after a test has killed `process`."""
        log = self.folder / "mariadb.log"
        log.unlink()
        self.process = Process(self._command, None, log)
        self.process.wait_until(lambda: "ready for connections" in log.read_text())

    def sql(self, statement, *values, database=None):
        login = {"user": "root", "password": self.root_password, "database": database}
        with pymysql.connect(host="127.0.0.1", port=self.port, autocommit=True, **login) as link:
            cursor = link.cursor()
            cursor.execute(statement, values or None)
            return cursor.fetchall()

    def new_database(self, password):
        """Returns the settings of an empty database."""
        self._count += 1
        name = f"wiki{self._count}"
        self.sql(f"CREATE DATABASE {name}")
        self.sql(f"GRANT ALL ON {name}.* TO {name} IDENTIFIED BY %s", password)
        return {
            "S3RM_DB_HOST": f"127.0.0.1:{self.port}",
            "S3RM_DB_NAME": name,
            "S3RM_DB_USER": name,
            credentials.DB_ROOT_PASSWORD: self.root_password,
        }

    def stop(self):
        self.process.stop()
        shutil.rmtree(self.folder)


class Lab(Deployment):
    """With `adapters` above 0, that many stand behind Caddy, which `public` then describes."""

    def __init__(self, folder, server, *, adapters=0, **env):
        super().__init__(Path(folder) / "data", env)
        program_or_skip("caddy")
        self.folder, self.server, self._behind_caddy = Path(folder), server, adapters
        self._running = ExitStack()
        self.processes = {}
        self.port, self._tls_port = free_ports(4), free_ports(2)
        self.wiki_url = f"http://127.0.0.1:{self.port + 1}"
        self.mcp_url = f"http://127.0.0.1:{self.port}/mcp"
        public = f"https://localhost:{self._tls_port}"
        self.run("init")
        settings = {
            **server.new_database(self.setting(credentials.DB_PASSWORD)),
            "S3RM_WIKI_LANGUAGE": "en",
            "S3RM_WIKI_URL": self.wiki_url,
            "S3RM_WIKI_PUBLIC_URL": public if adapters else self.wiki_url,
            "S3RM_MCP_PUBLIC_URL": f"{public}/mcp" if adapters else self.mcp_url,
            "S3RM_MCP_ALLOWED_HOSTS": f"127.0.0.1:{self.port}",
            "S3RM_MCP_PORT": self.port,
            "S3RM_MCP_INTERNAL_PORT": self.port + 2,
            "S3RM_ADAPTER_INTERNAL_URL": f"http://127.0.0.1:{self.port + 2}",
            "S3RM_DOCTOR_READY_URL": f"http://127.0.0.1:{self.port}/readyz",
            **env,
        }
        update_env(self.installation.env_file, {k: str(v) for k, v in settings.items()})
        self.token = read_env(lab.handover_file(self.installation))[credentials.TOKEN]

    def start(self):
        self.run("install")
        wiki = self._serve("wiki", "--port", self.port + 1)
        wiki.wait_until(lambda: probes.listens("127.0.0.1", self.port + 1))
        self.run("bootstrap")
        self._serve("jobs")
        adapter = services.adapter(self.installation)
        self._launch("adapter", adapter.command, adapter.env).wait_until(
            lambda: probes.answers(f"http://127.0.0.1:{self.port}/readyz")
        )
        if self._behind_caddy:
            self._publish()
        return self

    def stop(self):
        self._running.close()

    def sql(self, statement, *values):
        return self.server.sql(statement, *values, database=self.setting("S3RM_DB_NAME"))

    def _serve(self, name, *args):
        command = [S3RM, "serve", name, "--data", self.data_dir, *args]
        return self._launch(name, command, clean_environment())

    def _launch(self, name, command, env):
        process = Process(command, env, self.data_dir / "logs" / f"{name}.log")
        self.processes[name] = self._running.enter_context(process)
        return process

    def _publish(self):
        self.other_adapters = [
            self._running.enter_context(self.adapter(S3RM_MCP_PUBLIC_URL=self.installation.mcp_url))
            for _ in range(self._behind_caddy - 1)
        ]
        self.public = self._running.enter_context(
            caddy(
                self.folder,
                adapters=[self.mcp_url, *(other.url for other in self.other_adapters)],
                wiki_url=self.wiki_url,
                proxy_secret=self.setting(credentials.PROXY_SECRET),
                port=self._tls_port,
            )
        )
