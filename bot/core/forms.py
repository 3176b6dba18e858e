"""How a press asks its presser for input."""

from dataclasses import dataclass

MOST_FIELDS = 50
LONGEST_NAME = 200
LONGEST_VALUE = 3000
"""Characters that a field holds."""


@dataclass(frozen=True)
class Field:
    name: str
    """The key of its value in the submission."""
    label: str
    value: str = ""
    """What it holds at first."""
    hint: str = ""
    optional: bool = False


@dataclass(frozen=True, kw_only=True)
class Form:
    """A request for input about a call. A platform that has no forms asks for a reply, in the words of `prompt`."""

    data: str
    """From `Verb.on`, with the call's id first in its subject. It comes back with the submission."""
    title: str
    text: str
    fields: tuple[Field, ...]
    submit_label: str
    close_label: str
    prompt: str
    """Says what to reply. It is also shown if the form cannot be opened."""
    placeholder: str
    """An example of that reply."""
    is_private: bool = False
    """Nobody else may read the answer, so a reply is asked for in private, wherever the button was."""


@dataclass(frozen=True)
class Mistake:
    """What is wrong with a submission. Its form stays open, so that nothing has to be typed again."""

    text: str
    field: str = ""
    """The name of the field to show it at. Without one, that is the first."""


Reaction = str | Form | Mistake
"""What someone gets back at once: a few words or none, a form for their press, or the mistake in their submission."""
