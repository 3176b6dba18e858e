"""A throw-away PostgreSQL server on loopback, for tests and benchmarks."""

import contextlib
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psycopg

PASSWORD = "throw-away-password"
NOT_INSTALLED = "PostgreSQL is not installed: no initdb on PATH, in `pg_config --bindir` or in /usr/lib/postgresql"


def find_binaries():
    """The folder of the server's programs, or None."""
    folders = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    if shutil.which("pg_config"):
        folders.append(Path(subprocess.run(["pg_config", "--bindir"], capture_output=True, text=True).stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return next((folder for folder in folders if (folder / "initdb").exists()), None)


def _memory_folder():
    """Each database is hundreds of files, which a disk is slow to delete. A container may have little room here."""
    return "/dev/shm" if os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2 << 30 else None


class Postgres:
    """`with Postgres() as server:` makes and starts one, and then removes it. Its methods block.

    With `durable`, commits wait for the disk as in production. Without, they still outlive a crash of the server.
    """

    def __init__(self, durable=False):
        self._binaries = find_binaries()
        if not self._binaries:
            raise RuntimeError(NOT_INSTALLED)
        self._durable = durable
        self._numbers = itertools.count(1)
        self._process = None
        # PostgreSQL refuses to run as root.
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self._as_user = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []} if user else {}

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            parent = None if self._durable else _memory_folder()
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory("-countersign-postgres", dir=parent)))
            # Bound but not listening: it keeps the port ours while the server is down.
            reserved = stack.enter_context(socket.socket())
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reserved.bind(("127.0.0.1", 0))
            self.port = reserved.getsockname()[1]
            if sys.platform != "linux":  # Elsewhere the server could not bind it too.
                reserved.close()
            self._initialise()
            stack.callback(self.stop, crash=True)
            self.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def url(self, database="postgres"):
        return f"postgresql://bot:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def create_database(self, template="template0"):
        """Returns its URL."""
        name = f"test{next(self._numbers)}"
        query(self.url(), f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def drop_database(self, url):
        query(self.url(), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def start(self):
        """Returns once it takes connections."""
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": "on" if self._durable else "off",
        }
        command = [
            self._binaries / "postgres",
            "-D",
            "data",
            *(f"--{name}={value}" for name, value in settings.items()),
        ]
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **self._as_user)
        while self._process.poll() is None:
            with contextlib.suppress(psycopg.OperationalError):
                query(self.url(), "SELECT 1")
                return
            time.sleep(0.02)
        raise RuntimeError(f"PostgreSQL did not start:\n{(self.folder / 'log').read_text()[-2000:]}")

    def stop(self, crash=False):
        """With `crash`, it quits without a checkpoint and has to recover at its next start."""
        if process := self._process:
            self._process = None
            process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            process.wait()

    def restart(self, crash=False):
        self.stop(crash)
        self.start()

    def _initialise(self):
        (self.folder / "password").write_text(PASSWORD)
        if self._as_user:
            for path in (self.folder, self.folder / "password"):
                os.chown(path, self._as_user["user"], self._as_user["group"])
        options = ["--username=bot", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"]
        command = [self._binaries / "initdb", "--no-sync", *options, "data"]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self._as_user)


def query(url, sql, *values):
    """Run one statement, and return its rows."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql, values or None)
        return cursor.fetchall() if cursor.description else []
