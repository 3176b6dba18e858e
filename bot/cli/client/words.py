"""The words of a plain command, for rules to allow it by.

This is no shell parser. It is a strict list of what bash and zsh take as it stands, and anything else has no words.
"""

import re
import shlex

_BARE = r"[\w@%+=:,./-]|[^\x00-\x7f]"
_BARE_WITHIN = r"[#^]|(?<![=:])~"
"""These mean something only at a word's start, or a tilde also where a path may start."""
_ESCAPED = r"\\[ -~]"
_QUOTED = r"""'[^']*'|"(?:[^"\\$`]|\\[^$`!])*+\""""
_START = f"{_BARE}|{_ESCAPED}|{_QUOTED}"
_WORD = f"(?!=[^ \t])(?:{_START})(?:{_START}|{_BARE_WITHIN})*+"  # To zsh, `=ls` is the path of ls.
_PLAIN = re.compile(f"[ \t]*+(?:{_WORD}(?:[ \t]++|$))++", re.ASCII)
_KEYWORDS = {
    *("case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if", "in", "select"),
    *("then", "time", "until", "while", "end", "foreach", "nocorrect", "noglob", "repeat"),
}


def plain_words(command: str) -> list[str]:
    """The command's words, or none if a shell would do anything more than split it and take its quotes off."""
    line = command.removesuffix("\n")
    if not line.replace("\t", " ").isprintable() or not _PLAIN.fullmatch(line):
        return []
    words = shlex.split(line)
    program = words[0]
    is_assignment = "=" in program
    is_job = program.startswith("%")
    return [] if is_assignment or is_job or program in _KEYWORDS else words
