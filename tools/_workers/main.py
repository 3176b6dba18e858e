"""The child's entry point: a JSON request on standard input, and a JSON reply on standard output."""

import importlib
import json
import math
import os
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path


def limit(seconds: float, memory: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    # The parent keeps the deadline. The CPU limit ends a child whose parent was killed.
    limits = {resource.RLIMIT_CPU: math.ceil(seconds) + 1, resource.RLIMIT_DATA: memory, resource.RLIMIT_CORE: 0}
    for kind, most in limits.items():
        with suppress(ValueError):  # A lower limit is in force, or the system lacks this one.
            resource.setrlimit(kind, (most, most))


def main() -> None:
    os.umask(0o077)  # What it writes is made from a chat's files.
    request = json.load(sys.stdin)
    limit(request["seconds"], request["memory"])
    sys.path[:] = [*request["path"], str(Path(__file__).parents[1])]
    sys.modules["numpy"] = None  # type: ignore[assignment]  # openpyxl would import it, and has no need of it.
    try:
        with redirect_stdout(sys.stderr):
            work = importlib.import_module(f"_workers.{request['worker']}").work
            reply = {"result": work(**request["arguments"])}
    except MemoryError:
        reply = {"error": "Stopped at the memory limit."}
    except Exception as error:
        reply = {"error": str(error)[:1000] or type(error).__name__}
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    main()
