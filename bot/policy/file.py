"""The form of the policy file. What can be checked only against the tools and the people is in checks.py."""

import difflib
import hashlib
import re
import tomllib
from collections.abc import Mapping
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import partial
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    StrictInt,
    StringConstraints,
    ValidationError,
    model_validator,
)

from bot.core.durations import seconds
from bot.core.verdicts import REQUESTER, Seats
from bot.core.visible import excerpt, visible
from bot.policy import expressions
from bot.settings.chat import as_user_group, parse_account, parse_chat, parse_person
from tools._host import MoneyOption, SettingError, parse_money, parse_title

ADMIN = "admin"
_LONGEST_WAIT = 366 * 86_400
MOST_PROBLEMS = 5


class PolicyError(SettingError):
    """What is wrong with the policy file, a problem on each line."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(f"BOT_POLICY: {visible(problem)}" for problem in problems[:MOST_PROBLEMS]))


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16] if text else ""


def says_nothing(text: str) -> bool:
    """Whether a valid file holds only comments."""
    return not tomllib.loads(text)


def is_pattern(name: str) -> bool:
    return not re.fullmatch(r"[\w-]+", name)


def _duration(text: object) -> str:
    """Capital letters are refused, as whoever writes 1M may mean a month."""
    duration = str(text).strip()
    seconds(duration)
    return duration


def parse_any_account(text: str) -> str:
    """An account as it was typed, on a chat platform, the API or the terminal."""
    found = re.fullmatch(r"\s*(api|terminal)\s*:\s*([\w.-]+)\s*", text, re.IGNORECASE)
    return f"{found[1].lower()}:{found[2]}" if found else parse_account(text)


def _person(text: object) -> frozenset[str]:
    """An item of a role: one person's accounts, or else a user group alone."""
    if group := as_user_group(str(text)):
        return frozenset([group])
    return parse_person(str(text), parse_any_account)


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _time_to_wait(duration: str) -> str:
    if seconds(duration) > _LONGEST_WAIT:
        raise ValueError('a request can wait for at most "366d"')
    return duration


def _escalate_table(value: object) -> object:
    if not isinstance(value, dict) or isinstance(value.get("to"), list):
        raise ValueError('write a time and one role, as in { after = "1h", to = "head" }')
    return value


def _role_list(value: object) -> object:
    if not isinstance(value, str | list):
        raise ValueError('write roles, as in ["finance"]')
    return _as_list(value)


def _counts_by_role(value: object) -> object:
    if type(value) is int and value >= 0:
        return {ADMIN: value} if value else {}
    if not value or not isinstance(value, dict):
        raise ValueError("write a number of admins, or roles with their numbers, as in { finance = 1 }")
    return value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Names = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]
Asker = Annotated[Text, AfterValidator(lambda name: parse_any_account(name) if ":" in name else name)]
Duration = Annotated[str, BeforeValidator(_duration)]
Approvers = Annotated[Mapping[str, Annotated[StrictInt, Field(ge=1, le=100)]], BeforeValidator(_counts_by_role)]
People = Annotated[tuple[Annotated[frozenset[str], BeforeValidator(_person)], ...], BeforeValidator(_as_list)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: object) -> object:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(key.lower(), cls.model_fields, n=1)
                advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key {key}; {advice}")
        return table


class Entry(_Table):
    """What rules and limits share: the calls that they are about, and who approves."""

    name: Name
    tools: Names = ()
    actions: Names = ()
    by: Annotated[tuple[Asker, ...], BeforeValidator(_as_list), Field(min_length=1)] | None = None
    when: Annotated[str, AfterValidator(partial(expressions.check, result="when"))] | None = None
    approve: Approvers | None = None
    self_approval: StrictBool = False
    second_factor: StrictBool = False

    @property
    def label(self) -> str:
        return f'{type(self).__name__.lower()} "{self.name}"'

    def names(self, action: bool) -> tuple[str, ...]:
        """The names and patterns of the actions, or else of the tools, that it is about."""
        return self.actions if action else self.tools

    def covers(self, name: str, action: bool) -> bool:
        """Whether it is about the action or tool with this name."""
        return any(fnmatchcase(name, pattern) for pattern in self.names(action))

    def seats(self, approvers: Mapping[str, int] | None, chat: str | None = None) -> tuple[Seats, ...]:
        """The seats for these counts by role, marked as asked for by this entry."""
        return tuple(
            Seats(
                role,
                count,
                self.self_approval or role == REQUESTER,
                self.name,
                chat or "",
                second_factor=self.second_factor,
            )
            for role, count in (approvers or {}).items()
        )

    @model_validator(mode="after")
    def _is_about_something(self) -> Self:
        if not self.tools and not self.actions:
            raise ValueError('say what it is about, as in tools = ["refund"]')
        return self


class Escalate(_Table):
    """A rule's `escalate`."""

    after: Duration
    to: Name


class Rule(Entry):
    """Says who must approve the calls that it matches, or refuses them."""

    deny: Text | None = None
    exposed: Approvers | None = None
    chat: Annotated[str, AfterValidator(parse_chat)] | None = None
    grant: Duration | None = None
    expires: Annotated[Duration, AfterValidator(_time_to_wait)] | None = None
    escalate: Annotated[Escalate, BeforeValidator(_escalate_table)] | None = None
    notify: Annotated[tuple[Name, ...], BeforeValidator(_role_list)] = ()

    @property
    def approvers_when_exposed(self) -> Mapping[str, int] | None:
        """Who approves when outside text takes away a waiver or a grant."""
        return self.approve if self.exposed is None else self.exposed

    @property
    def digest(self) -> str:
        return digest_of(self.model_dump_json(exclude_defaults=True))

    @model_validator(mode="after")
    def _approves_or_denies(self) -> Self:
        if (self.approve is None) == (self.deny is None):
            raise ValueError("give it either approve or deny")
        if self.approve == {} and self.exposed is None:
            raise ValueError(
                "approve = 0 needs exposed: who approves once the model has read outside text, or 0 for nobody"
            )
        if self.grant and sum((self.approve or {}).values()) != 1:
            raise ValueError("a rule with grant must need exactly one approval")
        if self.deny and (self.expires or self.escalate):
            raise ValueError("a rule with deny lets nothing wait; remove expires and escalate")
        return self


class Limit(Entry):
    """Bounds the number of calls, or a sum over them, in a window of time."""

    sum: Annotated[str, AfterValidator(partial(expressions.check, result="sum"))] | None = None
    max: Annotated[Decimal, Field(ge=0, max_digits=40)]
    per: Annotated[str, AfterValidator(partial(expressions.check, result="per"))] | None = None
    window: Duration

    @property
    def counter(self) -> str:
        """The key of its stored totals. It changes with what the limit adds up, as the old totals then mean nothing."""
        without_spaces = ["".join((source or "").split()) for source in (self.sum, self.per)]
        return digest_of(repr((self.name, *without_spaces)))

    @model_validator(mode="after")
    def _limits_something(self) -> Self:
        if self.approve == {}:
            raise ValueError("with approve = 0 it would limit nothing; leave that out to refuse calls past it")
        return self


class Wording(_Table):
    """An `[actions.NAME]` table, which says how its calls read to people."""

    title: Annotated[str, PlainValidator(parse_title)] | None = None
    money: Annotated[MoneyOption, PlainValidator(parse_money)] | None = None


class ToolOptions(Wording):
    """A `[tools.NAME]` table, which overrides what the tool says of itself."""

    destinations: Names | None = None
    trusted_result: StrictBool | None = None


class Oversight(_Table):
    """The `[oversight]` table."""

    viewers: Names = ()
    """Roles that see what waits and get reports, and by that decide nothing."""


class PolicyFile(_Table):
    roles: Mapping[str, People] = {}
    oversight: Oversight = Oversight()
    rule: tuple[Rule, ...] = ()
    limit: tuple[Limit, ...] = ()
    tools: Mapping[str, ToolOptions] = {}
    actions: Mapping[str, Wording] = {}


def parse(text: str) -> PolicyFile:
    """Read a policy file's text, or raise a PolicyError that names its mistakes."""
    try:
        document = tomllib.loads(text, parse_float=Decimal)
        return PolicyFile.model_validate(document)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else ""
        advice = "; use straight quotes" if re.search("[“”‘’]", line) else ""
        raise PolicyError(f"it is not valid TOML: {error}{advice}: {excerpt(line, 80)}".removesuffix(": ")) from None
    except ValidationError as error:
        raise PolicyError(*(_problem(document, each["loc"], each["msg"]) for each in error.errors())) from None


def _problem(document: dict[str, Any], place: tuple[int | str, ...], message: str) -> str:
    """One of pydantic's errors, in the words of the file."""
    match place:
        case ("rule" | "limit" as kind, int(number), *rest):
            entry = document[kind][number]
            name = entry.get("name") if isinstance(entry, dict) else None
            steps = [f'{kind} "{name}"' if name else f"{kind} number {number + 1}", *rest]
        case ("rule" | "limit" as kind,):
            return f"start each {kind} with [[{kind}]], in two pairs of brackets"
        case _:
            steps = list(place)
    cause = message.removeprefix("Value error, ").replace("Field required", "it is missing").replace("tuple", "list")
    return ": ".join([*(step for step in steps if isinstance(step, str)), cause])
