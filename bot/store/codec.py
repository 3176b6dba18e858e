"""Records as the JSON text that columns hold."""

from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field, TypeAdapter

from bot.core.call import Edit, Grant, PendingEdit, Terms, Title
from bot.core.outgoing import Outgoing
from bot.core.records import Attachment, Person, Route, Task
from bot.core.verdicts import Exposure, Verdict

T = TypeVar("T")


class Codec(Generic[T]):
    """Writes one type of record as JSON, and reads it back."""

    def __init__(self, shape: Any) -> None:
        self._adapter: TypeAdapter[T] = TypeAdapter(shape)

    def dump(self, record: T) -> str:
        return self._adapter.dump_json(record, by_alias=True).decode()

    def load(self, text: str) -> T:
        return self._adapter.validate_json(text)


ROUTE: Codec[Route] = Codec(Route)
PERSON: Codec[Person] = Codec(Person)
TERMS: Codec[Terms] = Codec(Terms)
TITLE: Codec[Title] = Codec(Title)
VERDICT: Codec[Verdict] = Codec(Verdict)
EXPOSURE: Codec[Exposure | None] = Codec(Exposure | None)
EDITS: Codec[tuple[Edit, ...]] = Codec(tuple[Edit, ...])
PENDING_EDIT: Codec[PendingEdit | None] = Codec(PendingEdit | None)
GRANT: Codec[Grant] = Codec(Grant)
TASK: Codec[Task] = Codec(Task)
ATTACHMENTS: Codec[tuple[Attachment, ...]] = Codec(tuple[Attachment, ...])
OUTGOING: Codec[Outgoing] = Codec(Annotated[Outgoing, Field(discriminator="kind")])
