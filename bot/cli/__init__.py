"""The command line. Each command is a module with `run(arguments) -> int`, imported only when chosen."""

import argparse
import gc
import importlib
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from bot.core.durations import seconds

_LONGEST_HOOK_TIMEOUT = "7d"
"""An agent's own timer may overflow after 24 days. It then fires at once, and the agent goes on."""


def main() -> None:
    # The default, 700 before Python 3.13, has the collector walk the objects of turns in flight again and again.
    gc.set_threshold(10_000)
    arguments = _parser().parse_args()
    if arguments.command == "run":  # A client of the bot, with no event loop, no .env and no slow import.
        sys.exit(_load("run").run(arguments))
    if arguments.command == "hook":
        _run_hook(arguments)
    if arguments.command == "serve":
        # A closed terminal or logrotate sends it. With SIG_IGN, the tools' processes would ignore it too.
        signal.signal(signal.SIGHUP, lambda *_: None)
    try:
        sys.exit(_run(arguments))
    except KeyboardInterrupt:
        sys.exit(130)


def _run_hook(arguments: argparse.Namespace) -> None:
    """Run the hook, another client, and exit. It refuses even if it cannot be loaded, as only status 2 stops agents."""
    try:
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):  # Until the hook has handlers of its own.
            signal.signal(number, signal.default_int_handler)
        status = _load("hook").run(arguments)
    except BaseException as error:
        status = 2
        with suppress(OSError):
            cause = type(error).__name__
            print(f"countersign: the hook failed with {cause}. This call is not permitted.", file=sys.stderr)
    with suppress(OSError):
        print(end="", flush=True)
    os._exit(status)  # Python's own exit gives status 120 if a stream cannot be flushed.


def _run(arguments: argparse.Namespace) -> int | str:
    """Read the settings and run a command. Returns its exit status, or the message to fail with."""
    import asyncio
    import logging

    from bot.core import logs
    from bot.core.redaction import Redactor
    from bot.core.settings.environment import load_env_file
    from bot.core.settings.process import ProcessSettings
    from bot.settings.mistakes import likely_mistakes
    from tools._host import SettingError

    try:
        if arguments.command != "init":  # It must be able to mend a broken file.
            load_env_file()
            logs.configure(ProcessSettings.load(), Redactor(os.environ))
        if arguments.command in ("serve", "chat", "tools"):
            for mistake in likely_mistakes():
                logging.getLogger(__name__).warning("%s", mistake)
        status: int = asyncio.run(_load(arguments.command).run(arguments))
    except SettingError as error:
        return f"countersign: {Redactor(os.environ)(str(error))}"
    except BrokenPipeError:  # As in `countersign audit | head`. Python flushes the stream once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:  # Python's own traceback would quote secrets and messages.
        return logs.traceback_of(error)
    return status


def _load(command: str) -> ModuleType:
    """Import a command's module."""
    # Modules live as long as the process, so the garbage collector need not walk them, now or later.
    gc.disable()
    try:
        return importlib.import_module(f"bot.cli.{command.replace('-', '_')}")
    finally:
        gc.freeze()
        gc.enable()


class _PrintVersion(argparse.Action):
    """Like argparse's own `version` action, but the other commands do not wait for the version to be looked up."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version("countersign-bot"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="countersign",
        description="A Telegram and Slack assistant whose dangerous tools wait for an admin's button. "
        "With no command it serves every platform that has a token or, if none has, chats in the terminal.",
        epilog="Settings come from the environment, then from .env in the working directory.",
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    parser.set_defaults(command="serve")
    commands.add_parser("chat", help="chat in the terminal")
    commands.add_parser("init", help="ask for the settings, check them and write .env")
    commands.add_parser("doctor", help="check that the bot can start, and every connection")
    tools = commands.add_parser("tools", help="list the tools")
    tools.add_argument("--prompt", action="store_true", help="print what a model without tool calling is told")
    mcp = commands.add_parser("mcp", help="sign in to a hosted MCP server, or out of it")
    mcp.add_argument("action", choices=["login", "logout"])
    mcp.add_argument("server", metavar="SERVER", help="its name in BOT_MCP_CONFIG")
    mcp.add_argument("--port", type=int, default=0, help="the local port that the browser comes back to")
    _add_run_options(commands.add_parser("run", help="run a command once the bot at COUNTERSIGN_URL permits it"))
    _add_hook_options(commands.add_parser("hook", help="answer a coding agent's hook, or install it"))
    audit = commands.add_parser("audit", help="print the audit trail of approvals")
    form = audit.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="as JSON Lines")
    form.add_argument("--csv", action="store_true", help="a row for each call, for a spreadsheet")
    form.add_argument(
        "--verify", nargs="?", const=True, metavar="HASH", help="check the hash chain, and that it holds HASH"
    )
    report = commands.add_parser("report", help="sum the audit trail up in one HTML file")
    report.add_argument("file", metavar="FILE", type=Path)
    for reader in (audit, report):
        reader.add_argument("--since", metavar="TIME", help="ISO 8601; in BOT_TIMEZONE unless it has an offset")
        reader.add_argument("--until", metavar="TIME", help="up to, but not including")
    audit.add_argument("--user", metavar="ID", help="what this person asked for or decided, such as telegram:1")
    audit.add_argument("--tool", metavar="NAME")
    _add_policy_actions(commands.add_parser("policy", help="try a policy file without putting it in force"))
    show = commands.add_parser("show", help="print a turn with its calls, timings and verdicts")
    show.add_argument("id", metavar="ID", help="from an error notice, a card or the log")
    totp = commands.add_parser("totp", help="enrol a person for a second factor")
    totp.add_argument("account", metavar="ACCOUNT", help="any of their accounts, such as telegram:1")
    totp.add_argument("--remove", action="store_true", help="take their secret away")
    backup = commands.add_parser("backup", help="copy the store and the chats' files into one file")
    backup.add_argument("file", metavar="FILE", type=Path)
    commands.add_parser("mark-restored", help="after restoring a copy that `backup` did not make, before starting")
    shop = commands.add_parser("example-shop", help="serve the tutorial's made-up shop on this machine")
    shop.add_argument("--port", type=int, default=8770)
    migrate = commands.add_parser("migrate-to", help="move the SQLite store to PostgreSQL")
    migrate.add_argument("url", metavar="URL")
    return parser


def _add_run_options(run: argparse.ArgumentParser) -> None:
    run.add_argument("--action", metavar="NAME", default="run", help="what rules call it (run)")
    run.add_argument("--for", dest="on_behalf_of", metavar="ACCOUNT", help="who is behind it, such as login:pat")
    run.add_argument("--reason", metavar="TEXT", default="", help="shown on the card")
    run.add_argument("--timeout", metavar="DURATION", type=_duration, help="how long to wait for approval")
    run.add_argument("words", metavar="-- COMMAND", nargs=argparse.REMAINDER)


def _add_hook_options(hook: argparse.ArgumentParser) -> None:
    hook.add_argument("--timeout", metavar="DURATION", type=_hook_timeout, default="9m", help="then it refuses (9m)")
    hook.add_argument("--install", choices=["claude", "codex", "gemini"], help="add it to this agent's user settings")
    hook.add_argument("--every-call", action="store_true", help="with --install: not only where the agent would ask")


def _duration(text: str) -> int:
    try:
        return seconds(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _hook_timeout(text: str) -> int:
    if (timeout := _duration(text)) > seconds(_LONGEST_HOOK_TIMEOUT):
        raise argparse.ArgumentTypeError(f"the most is {_LONGEST_HOOK_TIMEOUT}")
    return timeout


def _add_policy_actions(policy: argparse.ArgumentParser) -> None:
    actions = policy.add_subparsers(dest="action", metavar="ACTION", required=True)
    check = actions.add_parser("check", help="validate a file, and say who can do what")
    check.add_argument("file", metavar="FILE", type=Path, nargs="?", help="in place of BOT_POLICY")
    explain = actions.add_parser("explain", help="give one call's verdict, and why")
    explain.add_argument("--as", dest="account", required=True, help="who asks, such as telegram:1")
    explain.add_argument("tool", metavar="TOOL")
    explain.add_argument("arguments", metavar="JSON", nargs="?", default="{}", help="the call's arguments")
    explain.add_argument("--file", type=Path, help="in place of BOT_POLICY")
    explain.add_argument("--chat", help="a group or channel, in place of their private chat")
    explain.add_argument("--exposed", action="store_true", help="the model has read outside text")
    explain.add_argument("--typed", metavar="TEXT", default="", help="what they wrote; implies --exposed")
    explain.add_argument("--action", dest="is_action", action="store_true", help="TOOL is a program's action")
    replay = actions.add_parser("replay", help="list the past calls whose verdict a draft would change")
    replay.add_argument("file", metavar="FILE", type=Path)
