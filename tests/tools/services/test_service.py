import asyncio
import contextlib
import shlex
import sys

import psutil
import pytest

from tools import ToolError
from tools._api.settings import SettingError
from tools._api.tool import OutcomeUnknown
from tools._builtin import service

LISTS = {"BOT_SERVICE_HOSTS": "web1, web2", "BOT_SERVICE_NAMES": "nginx,app@1"}
START = {"host": "web2", "service": "app@1"}


@pytest.fixture
def starter(provided, tmp_path):
    def with_script(code):
        (script := tmp_path / "start it.py").write_text(f"import os, subprocess, sys, time\n{code}")
        command = shlex.join([sys.executable, str(script)]) + " ops@{host} {service} $HOME"
        return provided(service, BOT_SERVICE_COMMAND=command, **LISTS)["start_service"]

    return with_script


async def test_the_command_runs_without_a_shell(starter, use):
    tool = starter("print(sys.argv[1:], flush=True); print('no unit', file=sys.stderr)")
    assert tool.approvals == 1
    assert (await use(tool, **START)).splitlines() == ["Exit status 0.", "['ops@web2', 'app@1', '$HOME']", "no unit"]


@pytest.mark.parametrize("ending", ["sys.exit(1)", "sys.exit(255)", "os.kill(os.getpid(), 9)"])
async def test_a_command_that_ends_badly_may_have_acted(starter, use, ending):
    with pytest.raises(OutcomeUnknown, match="no such unit"):
        await use(starter(f"print('no such unit', flush=True); {ending}"), **START)


async def test_the_command_gets_none_of_the_bots_settings(starter, use, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    result = await use(starter("print(*os.environ)"), **START)
    assert "PATH" in result
    assert "OPENAI" not in result
    assert "BOT_" not in result


@pytest.mark.parametrize("bad", [{"host": "db1"}, {"host": "web1 web2"}, {"service": "nginx;id"}, {"service": ""}])
def test_only_listed_names_reach_an_admin(starter, bad):
    tool = starter("")
    assert tool.parameters["properties"]["host"]["enum"] == ["web1", "web2"]
    with pytest.raises(ToolError, match="choose one of"):
        tool.validate(START | bad)


async def test_long_output_keeps_its_end(starter, use):
    result = await use(starter("sys.stdout.buffer.write(b'x' * 10**6 + b'\\xff END')"), **START)
    assert "992,005 earlier bytes left out" in result
    assert result.endswith("\ufffd END")


async def test_a_service_that_goes_to_the_background_lives_on(starter, use):
    result = await use(starter("print(subprocess.Popen(['sleep', '200']).pid)"), **START)
    daemon = psutil.Process(int(result.split()[-1]))
    assert daemon.status() != psutil.STATUS_ZOMBIE
    daemon.kill()


async def test_a_time_out_ends_the_command_and_its_children(starter, use, tmp_path):
    note = tmp_path / "pid"
    tool = starter(f"os.symlink(str(subprocess.Popen(['sleep', '200']).pid), {str(note)!r}); time.sleep(200)")
    running = asyncio.create_task(use(tool, **START))
    while not note.is_symlink():
        await asyncio.sleep(0.01)
    child = psutil.Process(int(note.readlink().name))
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    with contextlib.suppress(psutil.NoSuchProcess):
        async with asyncio.timeout(20):
            while child.status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(0.01)


async def test_a_missing_program_means_that_nothing_happened(provided, use, tmp_path):
    tool = provided(service, BOT_SERVICE_COMMAND=f"{tmp_path}/absent {{host}} {{service}}", **LISTS)["start_service"]
    with pytest.raises(ToolError, match="could not be run"):
        await use(tool, **START)


async def test_a_script_in_the_home_folder_gets_quoted_signs_as_text(provided, use, tmp_path):
    (script := tmp_path / "start").write_text('#!/bin/sh\necho "$2"')
    script.chmod(0o700)
    command = "~/start {host} 'cd /srv && up {service}'"
    tool = provided(service, HOME=str(tmp_path), BOT_SERVICE_COMMAND=command, **LISTS)["start_service"]
    assert await use(tool, **START) == "Exit status 0.\ncd /srv && up app@1"


def test_it_is_off_until_it_has_all_its_settings(off):
    assert off(service) == ["BOT_SERVICE_COMMAND"]
    assert off(service, BOT_SERVICE_COMMAND="start {service}", BOT_SERVICE_HOSTS="web1") == ["BOT_SERVICE_NAMES"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BOT_SERVICE_COMMAND", "start {hots} {service}"),
        ("BOT_SERVICE_COMMAND", "start {service}"),
        ("BOT_SERVICE_COMMAND", "start {host} {service} && echo ok"),
        ("BOT_SERVICE_COMMAND", "start {host} '{service}"),
        ("BOT_SERVICE_COMMAND", "cd /srv; start {host} {service}"),
        ("BOT_SERVICE_COMMAND", "start {host} {service} >/dev/null"),
        ("BOT_SERVICE_COMMAND", "start ${host} ${service}"),
        ("BOT_SERVICE_COMMAND", "start {{host}} {{service}}"),
        ("BOT_SERVICE_HOSTS", "-v"),
        ("BOT_SERVICE_NAMES", "nginx redis"),
    ],
)
def test_a_wrong_setting_stops_start_up(provided, name, value):
    with pytest.raises(SettingError, match=name):
        provided(service, **LISTS | {"BOT_SERVICE_COMMAND": "start {host} {service}", name: value})
