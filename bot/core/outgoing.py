"""What can wait in the outbox. These are stored as JSON, so their field names are part of the store's format."""

import textwrap
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal

from bot.core.records import Person, Route

PLAIN_LENGTH = 2800
"""Plain text of this length fits in one message on every platform."""


class Verb(StrEnum):
    """What a button does. The values stand in buttons that were sent long ago, so they never change."""

    APPROVE = "approve"
    DENY = "deny"
    CANCEL = "cancel"
    EDIT = "edit"
    APPROVE_ALL = "all"
    GIVE_GRANT = "allow"
    REVOKE_GRANT = "disallow"
    IT_HAPPENED = "happened"
    IT_DID_NOT = "did_not"
    REQUEST_ACCESS = "access"
    REVOKE_ACCESS = "revoke"
    CONFIRM_ACCESS = "readmit"
    CHOOSE_MODEL = "model"
    RESUME_TASK = "resume"
    DELETE_NOTE = "unnote"
    SHOW_CARD = "show"
    TURN_PAGE = "page"
    TURN_HOME_PAGE = "home"

    def on(self, subject: str = "") -> str:
        """The data of a button that does this to the subject, such as a call's id."""
        return f"{self}:{subject}"


@dataclass(frozen=True)
class Button:
    label: str
    data: str
    """From `Verb.on`."""
    style: Literal["primary", "danger", ""] = ""


@dataclass(frozen=True)
class ReplyWanted:
    """Has a person's app start a reply to the message. It is only a hint: anyone may reply, or nobody."""

    person: Person
    placeholder: str


@dataclass(frozen=True)
class ChatLink:
    """A link under a message, to another chat. It is shown only where the platform can link to that chat."""

    label: str
    route: Route


@dataclass(frozen=True)
class Part:
    """What fits in one message."""

    text: str
    """Without `markup` it is shown exactly as it is, and pings nobody."""
    markup: Any = None
    """The platform's own formatting, from `Platform.render`."""
    verbatim: tuple[int, int] | None = None
    """A slice of `text` to show in a fixed-width font, with nothing in it turned into a link."""
    buttons: tuple[Button, ...] = ()
    transient: bool = False
    """A live message: send it silently, and only where it can later be edited and deleted."""
    reply_wanted: ReplyWanted | None = None
    notifies: bool = False
    """It comes long after it was asked for, so in a group the platform makes sure that its asker hears of it."""
    link: ChatLink | None = None


@dataclass(frozen=True)
class Answer:
    """The model's words."""

    markdown: str
    kind: Literal["answer"] = "answer"


@dataclass(frozen=True)
class Notice:
    """The bot's own words, never read as markup."""

    parts: tuple[Part, ...]
    was_erased: bool = False
    """It holds words that were erased, so it too must leave no trace once it is sent."""
    kind: Literal["notice"] = "notice"


@dataclass(frozen=True)
class Prompt:
    """A message that takes replies about a call, as its card does. Where a platform has no forms, it stands for one."""

    part: Part
    data: str
    """What a reply is for, and about which call. From `Verb.on`."""
    kind: Literal["prompt"] = "prompt"


@dataclass(frozen=True)
class NewCard:
    """A card to send. It is worded when it is sent, from the call as it then stands."""

    card: str
    kind: Literal["card"] = "card"


@dataclass(frozen=True)
class CardUpdate:
    """An edit that brings a sent card up to date."""

    card: str
    kind: Literal["card_edit"] = "card_edit"


@dataclass(frozen=True)
class PendingList:
    """A page of someone's list of what waits. It is worded when it is sent."""

    reader: Person
    page: int = 0
    replaces: str = ""
    """The reference of the message that shows another page."""
    kind: Literal["pending"] = "pending"


@dataclass(frozen=True)
class LiveMessage:
    """An answer in the making."""

    markdown: str
    kind: Literal["preview"] = "preview"


REMOVE_LIVE_MESSAGE = LiveMessage("")
"""In the outbox, this deletes the chat's live message and sends nothing."""


@dataclass(frozen=True)
class Deletion:
    """Deletes a person's message, if the bot may."""

    ref: str
    kind: Literal["deletion"] = "deletion"


@dataclass(frozen=True)
class File:
    """A file to send."""

    path: str
    """Within the chat's folder."""
    failure: str
    """What to say if it cannot be sent."""
    chat: str = ""
    """Whose folder that is, if not the one's that it goes to."""
    photo: bool = False
    """Show it as a picture, on a platform that tells pictures from files."""
    copy: str = ""
    """The key of the copy that was made when it was given. Without one, nothing may change the file meanwhile."""
    kind: Literal["file"] = "file"


Outgoing = Answer | Notice | Prompt | NewCard | CardUpdate | PendingList | LiveMessage | Deletion | File


def notice(text: str, *buttons: Button) -> Notice:
    """Plain text as a notice, split if it is long, with the buttons on its last part."""
    *earlier, last = pieces(text, PLAIN_LENGTH)
    return Notice((*map(Part, earlier), Part(last, buttons=buttons)))


def notifying(message: Notice) -> Notice:
    first, *rest = message.parts
    return Notice((replace(first, notifies=True), *rest))


def pieces(text: str, length: int) -> list[str]:
    """A text in pieces of at most this length. Cut between words where possible, keeping every character."""
    return textwrap.wrap(
        text, length, expand_tabs=False, replace_whitespace=False, drop_whitespace=False, break_on_hyphens=False
    )
