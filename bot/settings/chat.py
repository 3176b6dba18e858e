"""Who may chat, who approves, and how the assistant behaves."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, field_validator

from bot.core.abilities import API, LOGIN, abilities_of
from bot.core.records import platform_of
from bot.core.settings.process import UserPath
from bot.core.timezones import parse_zone
from bot.platforms.description import Ids
from bot.platforms.registry import PLATFORMS
from tools._host import CommaList, Settings

T = TypeVar("T")
SHORTEST_SECRET = 24


def _compact(text: str) -> str:
    """The text without the spaces around its signs. Other spaces stay: they part two items."""
    return re.sub(r"\s*([:=+/])\s*", r"\1", text.replace("：", ":")).strip()


def _items(value: object) -> object:
    """The items of a list, without its comments, quotes and brackets."""
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"#\w.*", value):
        return [value]  # A channel's name, which must not pass for a comment.
    uncommented = " ".join(re.sub(r"(^|\s)#.*", "", line) for line in value.splitlines())
    unquoted = re.sub(r"""["'“”‘’\[\]]""", " ", uncommented)
    return re.findall(r"[^\s,，;；、]+", _compact(unquoted))


Items = Annotated[tuple[T, ...], BeforeValidator(_items)]


def looks_like_a_name(typed: str) -> bool:
    """Whether this is a word, such as `general` or `Ursula`, even if in upper case it would have an id's shape."""
    return typed.isalpha() and not typed.isupper()


def parse_account(value: str) -> str:
    """One user's account, as `platform:id`."""
    example = " or ".join(f"{platform.name}:{platform.ids.example_user}" for platform in PLATFORMS)
    return _parse_id(value, lambda ids: ids.user, example)


def parse_chat(value: str) -> str:
    """A chat that cards can be sent to: a group or a user's private chat, perhaps with a thread."""

    def pattern(ids: Ids) -> str:
        room = f"(?:{ids.user}|{ids.group})"
        return f"{room}(?:/(?:{ids.thread}))?" if ids.thread else room

    example = " or ".join(f"{platform.name}:{platform.ids.example_group}" for platform in PLATFORMS)
    return _parse_id(value, pattern, example)


def as_user_group(value: str) -> str | None:
    """The user group that this names, as `platform:id`, or None if it names none."""
    prefix, _, typed = _compact(value).rpartition(":")
    for platform in PLATFORMS:
        stored = typed.upper() if platform.ids.upper_case else typed
        fits = platform.ids.user_group and re.fullmatch(platform.ids.user_group, stored)
        if fits and platform.name == prefix.lower() and not looks_like_a_name(typed):
            return f"{platform.name}:{stored}"
    return None


def _parse_allowed(value: str) -> str:
    """A user, a group, or `*` for everyone on a platform."""
    example = " or ".join(
        f"{each.name}:{each.ids.example_user},{each.name}:{each.ids.example_group}" for each in PLATFORMS
    )
    return _parse_id(value, lambda ids: rf"{ids.user}|{ids.group}|\*", example)


def parse_login(value: str) -> str | None:
    """`login:NAME` in its stored form, or None for any other kind of account. Like CI services, it ignores case."""
    platform, _, name = _compact(value).lower().partition(":")
    if platform != LOGIN:
        return None
    if not re.fullmatch(r"[\w.@\[\]-]{1,100}", name):
        raise ValueError("write a user name after login:, as in login:pat")
    return f"{LOGIN}:{name}"


def parse_person(value: str, parse: Callable[[str], str] = parse_account) -> frozenset[str]:
    """One person's accounts, joined with `+`. `parse` reads those that are no logins."""
    accounts = frozenset(parse_login(account) or parse(account) for account in value.split("+"))
    has_login = any(platform_of(account) == LOGIN for account in accounts)
    if has_login and not any(abilities_of(account).approves_for_others for account in accounts):
        raise ValueError("join a login to its person's chat account with +, as in telegram:1+login:pat")
    return accounts


def _parse_id(value: str, pattern: Callable[[Ids], str], example: str) -> str:
    """`platform:id` in its stored form, if the id fits that platform's pattern.

    An error quotes the value only if it is an id, as anything else may be a misplaced secret.
    """
    prefix, colon, typed = _compact(value).rpartition(":")
    fitting = []
    for platform in PLATFORMS:
        stored = typed.upper() if platform.ids.upper_case else typed
        if re.fullmatch(pattern(platform.ids), stored):
            if platform.name == prefix.lower():
                return f"{platform.name}:{stored}"
            fitting.append(platform.name)
    if group := as_user_group(value):
        raise ValueError(f"{group} is a user group, which can only be an item of a role in the policy file")
    if fitting and not looks_like_a_name(typed):
        if not colon or typed.isdigit():
            example = f"{fitting[0]}:{typed}"
        raise ValueError(f"start each id with its platform, as in {example}")
    if typed == "*" or any(re.fullmatch(platform.ids.group, typed) for platform in PLATFORMS):
        raise ValueError(f"{typed} stands for a group of people, and does not fit here; write it as in {example}")
    raise ValueError(f"write ids, not names, as in {example}; the bot tells anyone who writes to it their id")


def _parse_approvals(value: str) -> tuple[str, int]:
    """A tool's name, and how many approvals it needs."""
    found = re.fullmatch(r"([\w-]+)[:=]([0-9]{1,3})", value)
    if not found:
        raise ValueError("write each tool with its number of approvals, as in write_file:1,transfer_money:2")
    return found[1], int(found[2])


def _parse_api_keys(value: object) -> dict[str, tuple[str, ...]]:
    """The secrets of each program's account, which has two during a rotation. No message quotes the value."""
    items = TypeAdapter(CommaList[str]).validate_python(value)
    found = [re.fullmatch(r"(?:api:)?([\w.-]{1,40})\s*[:：]\s*([!-~]+)", item, re.ASCII) for item in items]
    if not all(found):
        raise ValueError("write names and secrets in ASCII with no spaces, as in deploy:SECRET,agent:SECRET2")
    accounts_by_secret = {each[2]: f"{API}:{each[1]}" for each in found if each}
    if any(len(secret) < SHORTEST_SECRET for secret in accounts_by_secret):
        raise ValueError(f"a secret needs {SHORTEST_SECRET} characters or more; `openssl rand -hex 24` makes one")
    if len(accounts_by_secret) < len(items):
        raise ValueError("give each key a secret of its own")
    keys: dict[str, tuple[str, ...]] = {}
    for secret, account in accounts_by_secret.items():
        keys[account] = (*keys.get(account, ()), secret)
    return keys


def _language(value: str) -> str:
    """The language of a locale: `zh` for `zh_CN`."""
    return re.split("[-_]", value.lower())[0]


class ChatSettings(Settings):
    bot_admins: Items[Annotated[frozenset[str], BeforeValidator(lambda value: parse_person(value))]] = ()
    bot_allowed: Items[Annotated[str, AfterValidator(_parse_allowed)]] = ()
    bot_api_keys: Annotated[Mapping[str, tuple[str, ...]], BeforeValidator(_parse_api_keys), Field(repr=False)] = {}
    bot_approvals: Items[Annotated[tuple[str, int], BeforeValidator(_parse_approvals)]] = ()
    bot_approval_chat: Annotated[str, AfterValidator(parse_chat)] | None = None
    bot_approval_timeout: float = Field(86_400, gt=0, le=366 * 86_400)
    bot_max_waiting: int = Field(50, gt=0)
    bot_policy: UserPath | None = None
    bot_self_approval: bool = True
    bot_daily_tokens: int | None = Field(None, gt=0)
    bot_max_steps: int = Field(8, gt=0)
    bot_language: Annotated[Literal["auto", "en", "zh"], BeforeValidator(_language)] = "auto"
    bot_timezone: Annotated[str, AfterValidator(lambda name: str(parse_zone(name)))] = "UTC"
    bot_system_prompt: str = ""

    @property
    def bot_allowed_accounts(self) -> list[str]:
        """The users in BOT_ALLOWED, without its groups."""
        patterns = [f"{platform.name}:(?:{platform.ids.user})" for platform in PLATFORMS]
        return [name for name in self.bot_allowed if any(re.fullmatch(pattern, name) for pattern in patterns)]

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
