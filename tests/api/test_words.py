"""A command's words, and a command on a card, held against bash."""

import random
import shutil
import subprocess

import pytest

from bot.cli.client.words import plain_words
from bot.core.visible import shell_line, visible

needs_bash = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
PIECES = [*"ab  ''\"\"\\\\=:~#^!$`;|&<>(){}[]*?,%+-./@\t\n\r\0é", "$a", "a=", "{a,b}", "\u00a0", "time ", "\\\n", "~/"]
# With no PATH and no such program, bash hands this function the words that it would have run.
SHOW_WORDS = "PATH=/nowhere; a=expanded; command_not_found_handle() { printf '%s\\0' \"$@\"; }\n"


def as_bash_reads(commands, folder):
    (folder / "a").touch()  # For a pattern to match.
    script = SHOW_WORDS + "".join(f"{command}\nprintf '\\1'\n" for command in commands)
    environment = {"HOME": "/home/pat", "LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        [shutil.which("bash")], input=script.encode(), capture_output=True, cwd=folder, env=environment
    )
    assert (done.stderr, [path.name for path in folder.iterdir()]) == (b"", ["a"])
    return [output.split("\0")[:-1] for output in done.stdout.decode().split("\1")[:-1]]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (" git  log\tHEAD~1 HEAD^ --format=%h\n", ["git", "log", "HEAD~1", "HEAD^", "--format=%h"]),
        ("grep 'a|b; $c *' \"it's \\\"so\\\"!\" ''", ["grep", "a|b; $c *", 'it\'s "so"!', ""]),
        (r"cat my\ 报告.txt a#b", ["cat", "my 报告.txt", "a#b"]),
    ],
)
def test_a_plain_command_has_words(command, words):
    assert plain_words(command) == words


def test_whatever_a_shell_would_do_more_with_has_none():
    endings = [";b", "|b", "&", " $b", ' "$b"', " `b`", ">b", "<b", " *", " ?", " [a]", " {a,b}", " ~", " b=~", " #b"]
    endings += ["\nb", "\\\nb", " 'b\nc'", "\rb", " 'b", " =ls", " $'b'", "\u202e", " " * 100_000 + ";"]
    commands = ["", " ", "A=b c", "A+=b", "time a", "! a", "(a)", "%1", *(f"a{ending}" for ending in endings)]
    assert [command for command in commands if plain_words(command)] == []


@needs_bash
def test_bash_reads_every_plain_command_as_its_words(tmp_path):
    chance = random.Random(1)
    endings = ("".join(chance.choices(PIECES, k=chance.randint(1, 9))) for _ in range(20_000))
    commands = {chance.choice(["", "x", "x ", "x "]) + ending for ending in endings}
    # Bash looks up neither a path nor its own builtins.
    plain = sorted(
        each for each in commands if (words := plain_words(each)) and words[0].strip(".:[") and "/" not in words[0]
    )
    assert len(plain) > 500
    assert as_bash_reads(plain, tmp_path) == [plain_words(command) for command in plain]


@needs_bash
def test_bash_reads_a_card_s_command_as_the_words_that_will_run(tmp_path):
    chance = random.Random(2)
    pieces = [*(piece for piece in PIECES if piece != "\0"), "\u202e", "\x1b", "\U000e0100", "\\n"]
    commands = [
        ["x=1", *("".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in range(4))] for _ in range(100)
    ]
    lines = [shell_line(command) for command in commands]
    assert lines == [visible(line) for line in lines]
    assert as_bash_reads(lines, tmp_path) == commands
