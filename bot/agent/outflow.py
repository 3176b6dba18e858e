"""What a call would carry from a chat to an outside service, such as a search engine. Pure.

A word or a name, such as an invoice's sender, goes unasked. A figure, a code, a phrase or a list of names does not.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
"""Chinese and Japanese have no spaces, so each character is a word."""
_DATE = re.compile(r"(?<![\d.,])(19|20)\d\d(-\d\d-\d\d)?(?![.,]?\d)")
_MAILBOX = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64}){1,8}")
_ENCODED = re.compile(r"(?=.*\d).{12,}|(?=(.*[a-z][A-Z]){3}).{12,}|[A-Za-z]{24,}")
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][^\W\d_]*+"
_PROPER_NAME = re.compile(
    rf"""\b{_CAPITALISED}\b (?: (?:[ -]|\ &\ ) {_CAPITALISED}\b )++
         (?: [ -] (?:[A-Z]{{0,2}}\d{{1,4}}[A-Z]{{1,3}}\d?|[A-Z]\d{{1,4}})\b )?
       | \b[\u3400-\u9fff]{{2,14}}(?:公司|集团|银行)\b""",
    re.VERBOSE,
)
"""Of a person or a company, or of a product with its model, as in "Dell UltraSharp U2723QE"."""
_NOT_IN_A_NAME = re.compile(r"\b(is|are|was|will|has|pass\w*|secret|code|pin|key|account|ref|reference|no|number|id)\b")
"""The marks of a sentence in capitals, or of a code's label."""
_LONGEST_NAME = 5
_FEWEST_DIGITS = 4
_SHORTEST_TELLING = 5
"""Shorter words are mostly those that every sentence has."""
_PHRASE_WORDS, _PHRASE_CHARACTERS = 3, 8
_FEWEST_NAMES = 3
_MOST_WORDS = 2000
_MOST_SHOWN = 5


class Texts:
    """Some texts, in the forms in which they are searched."""

    def __init__(self, texts: Iterable[str], with_pictures: bool = False) -> None:
        self.with_pictures = with_pictures
        """Nobody but the model has read those, so any code or long number may be in them."""
        self.text = _plain("\n".join(texts))

    @cached_property
    def written(self) -> list[str]:
        return _WORD.findall(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word.casefold() for word in self.written)

    @cached_property
    def spaced(self) -> str:
        return f" {' '.join(self.written).casefold()} "

    @cached_property
    def joined(self) -> str:
        return self.spaced.replace(" ", "")

    @cached_property
    def numbers(self) -> str:
        """The numbers, each without the marks that group its digits."""
        return " ".join(re.findall(r"\d+", re.sub(r"(?<=\d)[ ,.'-](?=\d)", "", self.text)))

    @cached_property
    def names(self) -> frozenset[str]:
        """The words that are never written in lower case."""
        return self.words - set(self.written)

    @cached_property
    def proper_names(self) -> str:
        """The names of several words, in the form of `spaced`, one on each line."""
        found = {name.casefold() for name in _PROPER_NAME.findall(self.text)}
        short = (name for name in found if len(re.findall(r"\w+", name)) <= _LONGEST_NAME)
        return "\n".join(Texts([name]).spaced for name in short if not _NOT_IN_A_NAME.search(name))


def private_parts(sent: str, sent_before: Sequence[str], private: Texts, typed: Texts, public: Texts) -> list[str]:
    """The parts of `sent` that come from the private texts, and that the requester did not type.

    Args:
        sent_before: What this turn has sent already, as a number can be sent in pieces.
        public: What outside services have returned, or been sent. It is no news to them.
    """
    if not private.text.strip() and not private.with_pictures:
        return []

    def new_words(text: str) -> list[str]:
        """With "" in place of each word that tells nothing new."""
        return [
            "" if (folded := word.casefold()) in typed.words or (len(word) > 3 and folded in public.words) else word
            for word in Texts([_DATE.sub(" ", _plain(text))]).written
        ]

    words = new_words(sent)
    if len(words) > _MOST_WORDS:
        return [sent[:100]]
    written = Texts([_DATE.sub(" ", _plain(sent))]).written
    name = _longest_name(written, private)
    words[name] = _as_one_word(words[name])
    earlier = [word for text in sent_before for word in new_words(text)]
    known = f"{typed.text}\n{public.text}".casefold()
    mailboxes = (box for box in _MAILBOX.findall(_plain(sent)) if box.casefold() not in known)
    parts = [
        *(box for box in mailboxes if box.casefold() in private.text.casefold()),
        *(word for word in words if _is_code(word, private)),
        *_figures(words, earlier, private, f"{typed.numbers} {public.numbers}"),
        *_phrases(written, words, private, known),
        *_names(words, private),
    ]
    return list(dict.fromkeys(parts))[:_MOST_SHOWN]


def _plain(text: str) -> str:
    """Without the usual ways to write the same thing otherwise."""
    text = unicodedata.normalize("NFKC", unquote(text))
    return text if text.isascii() else "".join(each for each in text if unicodedata.category(each) != "Cf")


def _longest_name(written: list[str], private: Texts) -> slice:
    """Where the most words in a row stand in one proper name of a private text."""
    start, end = max(_runs(written, private.proper_names), key=lambda run: run[1] - run[0], default=(0, 0))
    return slice(start, end) if end - start > 1 else slice(0)


def _as_one_word(name: list[str]) -> list[str]:
    """A name tells as much as one word, so the others are left blank."""
    longest = max(filter(str.isalpha, name), key=len, default="")
    return [longest if place == 0 else "" for place in range(len(name))]


def _runs(written: list[str], spaced: str) -> Iterator[tuple[int, int]]:
    """The start and end of each run of words that stands in a text."""
    start = 0
    while start < len(written):
        end = start
        while end < len(written) and f" {' '.join(written[start : end + 1]).casefold()} " in spaced:
            end += 1
        yield start, end
        start = max(end, start + 1)


def _is_code(word: str, private: Texts) -> bool:
    """Letters with digits that stand in a private text, or what may be any text in an encoding such as Base64."""
    is_mixed = len(word) >= _SHORTEST_TELLING and not word.isalpha() and not word.isdigit()
    if private.with_pictures and len(word) >= _SHORTEST_TELLING and not word.isalpha():
        return True
    return (is_mixed and word.casefold() in private.joined) or bool(_ENCODED.fullmatch(word[:100]))


def _figures(words: list[str], earlier: list[str], private: Texts, known: str) -> Iterator[str]:
    """The digits of the call, if some in a row stand in a private number, however they are spaced."""
    before, now = (re.sub(r"\D", "", "".join(each)) for each in (earlier, words))
    digits = before[1 - _FEWEST_DIGITS :] + now
    runs = (digits[start : start + _FEWEST_DIGITS] for start in range(len(digits) - _FEWEST_DIGITS + 1))
    if now and now not in known.split() and any(run in private.numbers for run in runs):
        yield from (word for word in words if any(map(str.isdigit, word)))


def _phrases(written: list[str], words: list[str], private: Texts, known: str) -> Iterator[str]:
    """The runs of words that stand in a private text, and have at least two new words that say something."""
    for start, end in _runs(written, private.spaced):
        run = written[start:end]
        telling = sum(len(word) >= _SHORTEST_TELLING for word in words[start:end])
        unspaced = "".join(word for word in run if len(word) == 1 and not word.isascii())
        is_name = f" {' '.join(unspaced)} " in private.proper_names
        if len(run) >= _PHRASE_WORDS and telling >= 2:
            yield " ".join(run)
        elif len(unspaced) >= _PHRASE_CHARACTERS and unspaced not in known and not is_name:
            yield "".join(run)


def _names(words: list[str], private: Texts) -> list[str]:
    names = [word for word in words if len(word) >= _SHORTEST_TELLING and word.casefold() in private.names]
    return names if len(set(names)) >= _FEWEST_NAMES else []
