"""Who may chat, who approves, and how the assistant behaves."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, field_validator

from bot.core.records import API
from bot.core.settings.process import UserPath
from bot.core.timezones import parse_zone
from tools._host import CommaList, Settings

T = TypeVar("T")
SHORTEST_SECRET = 24


def _compact(text: str) -> str:
    """Without the spaces that stand around a sign. Any others part two items, and must never join two ids."""
    return re.sub(r"\s*([:=+/])\s*", r"\1", text.replace("：", ":")).strip()


def _items(value: object) -> object:
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"#\w.*", value):
        return [value]  # A channel's name, which must not pass for a comment.
    plain = " ".join(re.sub(r"(^|\s)#.*", "", line) for line in value.splitlines())
    return re.findall(r"[^\s,，;；、]+", _compact(re.sub(r"""["'“”‘’\[\]]""", " ", plain)))


Items = Annotated[tuple[T, ...], BeforeValidator(_items)]


def is_word(typed: str) -> bool:
    """`general` and `Ursula` have the shape of a Slack id, but for their case."""
    return typed.isalpha() and not typed.isupper()


def _id(value: str, example: str, telegram: str, slack: str) -> str:
    """The value is quoted in a message only if it is an id, as anything else may be a misplaced secret."""
    platform, colon, typed = _compact(value).rpartition(":")
    platform, patterns = platform.lower(), {"telegram": telegram, "slack": slack}
    fits = [name for name, pattern in patterns.items() if re.fullmatch(pattern, typed.upper())]
    if platform in fits:
        return f"{platform}:{typed.upper()}"
    if fits and not is_word(typed):
        example = f"{fits[0]}:{typed}" if not colon or typed.isdigit() else example
        raise ValueError(f"start each id with its platform, as in {example}")
    if re.fullmatch(r"-[0-9]+|[CGD][A-Z0-9]+|\*", typed):
        raise ValueError(f"{typed} stands for a group of people, and does not fit here; write it as in {example}")
    raise ValueError(f"write ids, not names, as in {example}; the bot tells anyone who writes to it their id")


def parse_account(value: str) -> str:
    return _id(value, "telegram:1 or slack:U2", r"[0-9]+", r"[UW][A-Z0-9]+")


def _person(value: str) -> frozenset[str]:
    return frozenset(map(parse_account, value.split("+")))


def _allowed(value: str) -> str:
    return _id(value, "telegram:1,telegram:-1002,slack:C3,slack:*", r"-?[0-9]+|\*", r"[UWCGD][A-Z0-9]+|\*")


def parse_chat(value: str) -> str:
    return _id(value, "telegram:-1002 or slack:C3", r"-?[0-9]+(/[0-9]+)?", r"[UWCGD][A-Z0-9]+")


def _override(value: str) -> tuple[str, int]:
    found = re.fullmatch(r"([\w-]+)[:=]([0-9]{1,3})", value)
    if not found:
        raise ValueError("write each tool with its number of approvals, as in write_file:1,transfer_money:2")
    return found[1], int(found[2])


def _api_keys(value: object) -> dict[str, str]:
    """Secrets by account. No message quotes the value."""
    items = TypeAdapter(CommaList[str]).validate_python(value)
    found = [re.fullmatch(r"(?:api:)?([\w.-]{1,40})\s*[:：]\s*([!-~]+)", item, re.ASCII) for item in items]
    if not all(found):
        raise ValueError("write names and secrets in ASCII with no spaces, as in deploy:SECRET,agent:SECRET2")
    keys = {f"{API}:{each[1]}": each[2] for each in found if each}
    if any(len(secret) < SHORTEST_SECRET for secret in keys.values()):
        raise ValueError(f"a secret needs {SHORTEST_SECRET} characters or more; `openssl rand -hex 24` makes one")
    if len({*keys.values()}) < len(items):
        raise ValueError("give each key a name and a secret of its own")
    return keys


def _language(value: str) -> str:
    return re.split("[-_]", value.lower())[0]


class ChatSettings(Settings):
    bot_admins: Items[Annotated[frozenset[str], BeforeValidator(_person)]] = ()
    bot_allowed: Items[Annotated[str, AfterValidator(_allowed)]] = ()
    bot_api_keys: Annotated[Mapping[str, str], BeforeValidator(_api_keys), Field(repr=False)] = {}
    bot_approvals: Items[Annotated[tuple[str, int], BeforeValidator(_override)]] = ()
    bot_approval_chat: Annotated[str, AfterValidator(parse_chat)] | None = None
    bot_approval_timeout: float = Field(86_400, gt=0, le=366 * 86_400)
    bot_policy: UserPath | None = None
    bot_self_approval: bool = True
    bot_daily_tokens: int | None = Field(None, gt=0)
    bot_max_steps: int = Field(8, gt=0)
    bot_language: Annotated[Literal["auto", "en", "zh"], BeforeValidator(_language)] = "auto"
    bot_timezone: Annotated[str, AfterValidator(lambda name: str(parse_zone(name)))] = "UTC"
    bot_system_prompt: str = ""

    @classmethod
    def load(cls, environment: Mapping[str, str] = os.environ) -> Self:
        # In prose, a # is no comment.
        prose = environment.get("BOT_SYSTEM_PROMPT", "").strip()
        return super().load(environment).model_copy(update={"bot_system_prompt": prose})

    @field_validator("bot_admins")
    @classmethod
    def _one_vote_each(cls, people: tuple[frozenset[str], ...]) -> tuple[frozenset[str], ...]:
        people = tuple(dict.fromkeys(people))
        accounts = [account for person in people for account in person]
        if repeated := [account for account in accounts if accounts.count(account) > 1]:
            raise ValueError(f"{repeated[0]} is listed for two people; join one person's accounts with +")
        return people

    @field_validator("bot_approvals")
    @classmethod
    def _one_number_each(cls, overrides: tuple[tuple[str, int], ...]) -> tuple[tuple[str, int], ...]:
        if len({name.lower() for name, _ in overrides}) < len(set(overrides)):
            raise ValueError("a tool is listed twice; keep one")
        return overrides
