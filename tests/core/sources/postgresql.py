"""A private PostgreSQL server on loopback."""

import os
import shutil
import subprocess
from pathlib import Path

import psycopg

from tests.core.sources.servers import find_free_port

PASSWORD = "s3cret/p@ss"
_NOBODY_ID = 65534


def find_program_directory():
    """Debian keeps the server's programs off PATH."""
    paths = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(path).resolve().parent for path in paths if path), None)


class PostgresServer:
    def __init__(self, directory):
        self.directory, self.port = directory, find_free_port()
        self.url, self.log_path = f"postgresql://operator@127.0.0.1:{self.port}/postgres", directory / "server.log"
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # PostgreSQL refuses to run as root
        self._identity = {"user": _NOBODY_ID, "group": _NOBODY_ID, "extra_groups": []} if is_root else {}
        (directory / "password").write_text(PASSWORD)
        for path in (directory, directory / "password") if is_root else ():
            os.chown(path, _NOBODY_ID, _NOBODY_ID)
        options = ("--auth=scram-sha-256", "--pwfile=password", "--no-sync", "--no-locale", "--encoding=UTF8")
        self._run_program("initdb", "--pgdata=data", "--username=operator", *options)
        with (directory / "data" / "postgresql.conf").open("a") as file:
            file.write(f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n")
            file.write("fsync = off\nlog_statement = all\nlog_line_prefix = '%a '\ntimezone = 'America/Chicago'\n")

    def _run_program(self, name, *arguments):
        command = [find_program_directory() / name, *arguments]
        subprocess.run(command, cwd=self.directory, check=True, stdout=subprocess.DEVNULL, **self._identity)

    def start(self):
        self._run_program("pg_ctl", "start", "--pgdata=data", "--wait", f"--log={self.log_path}")

    def kill(self):
        """Stop without a shutdown checkpoint or notice to the clients, as in a crash."""
        if (self.directory / "data" / "postmaster.pid").exists():
            self._run_program("pg_ctl", "stop", "--pgdata=data", "--wait", "--mode=immediate")

    def execute(self, statement, parameters=None):
        with psycopg.connect(self.url, password=PASSWORD, autocommit=True) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None
