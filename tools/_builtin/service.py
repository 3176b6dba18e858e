"""Starting a listed service on a listed host, by the operator's own command."""

import asyncio
import contextlib
import os
import re
import shlex
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Annotated

from pydantic import AfterValidator, PlainValidator, WithJsonSchema

from tools import ToolError, tool
from tools._api.settings import CommaList, Off, SettingError, Settings
from tools._api.tool import OutcomeUnknown

OUTPUT_BYTES = 8000
INHERITED = ("HOME", "LANG", "LOGNAME", "PATH", "SSH_AUTH_SOCK", "SYSTEMROOT", "USER", "XDG_RUNTIME_DIR")
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def _name(text: str) -> str:
    # ssh hands its arguments to a shell on the other side, and a leading dash would make one an option.
    if not re.fullmatch(r"\w[\w.@:-]*", text, re.ASCII):
        raise ValueError("list names made of letters, digits and _ . @ : -, with commas between them")
    return text


def _template(text: str) -> tuple[str, ...]:
    words = tuple(shlex.split(text))
    if not {"service"} <= set(PLACEHOLDER.findall(text)) <= {"host", "service"}:
        raise ValueError("write a command with {host} and {service}, such as: ssh {host} systemctl start {service}")
    if re.search(r"[${]\{(host|service)\}", text):
        raise ValueError("write {host} and {service} in single braces, with no $")
    if re.search("[&|;<>]", re.sub(r"""\\.|"[^"]*"|'[^']*'""", "", text)):
        raise ValueError("no shell runs this command, so put pipes, redirections and && in a script")
    return (os.path.expanduser(words[0]), *words[1:])  # noqa: PTH111  # Path would drop the ./ of ./start.


Name = Annotated[str, AfterValidator(_name)]


class ServiceSettings(Settings):
    bot_service_command: Annotated[tuple[str, ...], PlainValidator(_template)] = ()
    bot_service_hosts: CommaList[Name] = ()
    bot_service_names: CommaList[Name] = ()


def provide() -> Iterator[Callable[..., object] | Off]:
    settings = ServiceSettings.load()
    if missing := [name.upper() for name, value in settings if not value]:
        yield Off("start_service", missing[0])
        return
    template = settings.bot_service_command
    hosts = settings.bot_service_hosts
    services = settings.bot_service_names
    if len(hosts) > 1 and not any("{host}" in word for word in template):
        raise SettingError(
            "BOT_SERVICE_COMMAND: add {host}, or the command would not run on the host that was approved"
        )

    @tool(approval=True, destinations=["host", "service"], timeout=120, title="Start the service {service} on {host}")
    async def start_service(
        host: Annotated[str, _only(hosts), WithJsonSchema({"type": "string", "enum": list(hosts)})],
        service: Annotated[str, _only(services), WithJsonSchema({"type": "string", "enum": list(services)})],
    ) -> str:
        """Start a service on a server."""
        values = {"host": host, "service": service}
        return await _run([PLACEHOLDER.sub(lambda match: values[match[1]], word) for word in template])

    yield start_service


def _only(listed: tuple[str, ...]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in listed:
            raise ValueError(f"choose one of {', '.join(listed)}")
        return name

    return AfterValidator(check)


async def _run(command: list[str]) -> str:
    # A file, because a service that goes to the background would hold a pipe open, and die when we closed it.
    with tempfile.TemporaryFile("a+b") as output:
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={name: os.environ[name] for name in INHERITED if name in os.environ},
                start_new_session=True,
            )
        except OSError as error:
            raise ToolError(f"The command {command[0]} could not be run: {error.strerror}.") from None
        try:
            status = await process.wait()
        except asyncio.CancelledError:
            _kill(process)
            await process.wait()
            raise
        size = output.seek(0, os.SEEK_END)
        skipped = output.seek(max(0, size - OUTPUT_BYTES))
        text = output.read(OUTPUT_BYTES).decode(errors="replace").strip()
    report = f"Exit status {status}.\n" + (f"[{skipped:,} earlier bytes left out]\n" if skipped else "") + text
    if status:
        # No status proves that nothing was done: a script may fail at its last step, and ssh may lose its connection.
        raise OutcomeUnknown(f"The command ended with an error, and may have acted first. {report}")
    return report.strip()


def _kill(process: asyncio.subprocess.Process) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
