"""The interface that every platform implements, and the events that it hands over."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from bot.core.forms import Reaction
from bot.core.outgoing import Part
from bot.core.records import Attachment, Person, Route, platform_of


@dataclass(frozen=True)
class Quote:
    """Words and files that come with a message, and are not its sender's own."""

    ref: str = ""
    """The same form that `Platform.send` returns."""
    author: str = ""
    text: str = ""
    attachments: tuple[Attachment, ...] = ()
    kind: Literal["reply", "forward", "attachment", "thread"] = "reply"
    at: float = 0
    """For an earlier message of the thread, when it was written, by the platform's clock."""


@dataclass(frozen=True)
class Message:
    id: str
    """The message's identity on its platform, the same however often and in whatever event it is delivered."""
    route: Route
    sender: Person
    text: str
    """As its writer typed it, less the command and the bot's own mention."""
    command: str = ""
    """In lower case, without the slash."""
    addressed: bool = True
    """In private, or by a command, a mention or a reply to the bot."""
    anonymous: bool = False
    """Sent in the name of a group or channel, so `sender` proves nothing about who wrote it."""
    continued: bool = False
    """More may follow that belongs to it: the rest of a paste that the platform split, or of an album."""
    quote: Quote | None = None
    """The message that it replies to."""
    attachments: tuple[Attachment, ...] = ()
    context: tuple[Quote, ...] = ()
    """The thread so far, oldest first, then what it forwards or has attached."""
    own_words: str | None = None
    """What its writer can be seen to have typed, if `text` holds more, such as a block quote or a link's target."""
    at: float = 0
    """In a thread, when it was written, by the platform's clock."""
    deletable_ref: str = ""
    """What `Platform.delete` takes for it. Empty where a bot cannot delete people's messages."""
    opens_thread: bool = False
    """It was written in the room itself, and its route is the new thread under it."""


@dataclass(frozen=True)
class Press:
    id: str
    route: Route
    sender: Person
    data: str
    ref: str = ""
    """The message that has the button, in the form that `Platform.send` returns. Empty if there is none."""


@dataclass(frozen=True)
class Submission:
    """A form that was filled in. Like a press it proves nothing, and it may come long after its form was opened."""

    id: str
    route: Route
    """Where the button was that opened it."""
    sender: Person
    data: str
    values: Mapping[str, str]
    """By the name of their field."""


@dataclass(frozen=True)
class Move:
    """The room of `route` used to have another id."""

    route: Route
    former_room: str


@dataclass(frozen=True)
class DirectoryChange:
    """Something has changed about a user group or an account."""

    id: str
    subject: str
    """Such as `slack:S1` or `slack:U2`."""
    deactivated: bool = False

    @property
    def route(self) -> Route:
        """It happens in no chat."""
        return Route(platform_of(self.subject), "")


Event = DirectoryChange | Message | Press | Submission | Move
Receive = Callable[[Event], Awaitable[Reaction]]
"""Returns once the event is committed, with the reaction for whoever pressed a button or submitted a form.
Calls may overlap, and those for one chat are stored in the order in which they were made.
If it raises, nothing was stored and the event must not be confirmed to the platform."""


@dataclass(frozen=True)
class Capabilities:
    """What a platform can do. The layers above ask this record, and name no platform."""

    text: int
    """Characters in a part without markup."""
    private_interval: float
    """Seconds between messages to one private chat."""
    group_interval: float
    overall_interval: float
    """Seconds between messages to anywhere."""
    live_interval: float
    """Seconds between live messages to anywhere."""
    largest_file: int = 50 << 20
    """Bytes in a file that the bot sends."""
    typing_sign: bool = True
    """Whether the platform can show that the bot is working."""
    links_commands: bool = False
    """A /command in plain text becomes a link that sends it."""
    slash_commands: bool = True
    """False where a command is a plain word after /ask or a mention."""
    forms: bool = False
    """A press can open a form. Otherwise the presser is asked for a reply, and `receive` returns only words."""
    replies: Literal["to_message", "in_thread", "none"] = "to_message"
    """How one answers a message. With threads, each is a chat of its own, and a message inside one takes no replies."""


class RetryLater(Exception):
    """A rate limit, an outage or a lost connection."""

    def __init__(self, seconds: float | None = None, *, doubtful: bool = False) -> None:
        super().__init__(seconds)
        self.seconds = seconds
        self.doubtful = doubtful
        """The platform named an error that we do not know, so it may never pass."""


class Refused(Exception):
    """The platform will never take this request. The text is for the log."""


class TooLarge(Refused):
    """The file is over the platform's limit."""


class Platform(Protocol):
    """An adapter. Sending, editing, deleting and downloading raise only RetryLater or Refused, and do not retry."""

    name: str
    capabilities: Capabilities

    async def listen(self, receive: Receive) -> None:
        """Hand over events until cancelled, reconnecting for ever. A rejected token raises SettingError."""

    def render(self, markdown: str) -> list[Part]:
        """The text as messages that fit, always the same ones. Each can also be sent without its markup."""

    async def send(self, route: Route, part: Part) -> str:
        """Returns a reference that is unique on this platform, or "" if the message cannot be edited."""

    async def edit(self, ref: str, part: Part) -> None:
        """Replace a message's text and buttons. Changing nothing is no error."""

    async def delete(self, ref: str) -> None: ...

    async def show_typing(self, route: Route) -> None: ...

    async def send_file(self, route: Route, name: str, content: bytes, photo: bool = False) -> None: ...

    async def download(self, attachment: Attachment) -> bytes: ...

    async def close(self) -> None: ...


@runtime_checkable
class HasHomeTab(Protocol):
    """A platform that gives each person a page of the bot's own. Opening it comes as a press of `TURN_HOME_PAGE`."""

    name: str

    async def show_home(self, account: str, part: Part) -> None:
        """Replace what the person's tab shows. Raises only RetryLater or Refused."""


@dataclass(frozen=True)
class Finding:
    """One line of `countersign doctor`. Unless it is ok, it names the setting and the fix."""

    level: Literal["ok", "warning", "failure"]
    text: str
