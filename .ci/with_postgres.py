"""Runs a command beside a throw-away PostgreSQL server, which TEST_DATABASE_URL and PSQL lead to."""

import os
import subprocess
import sys

from tests.support.postgres import Postgres, find_binaries

with Postgres() as server:
    settings = {"TEST_DATABASE_URL": server.url(), "PSQL": str(find_binaries() / "psql")}
    status = subprocess.call(sys.argv[1:], env=os.environ | settings)
sys.exit(status)
