"""What `countersign doctor` asks Slack. It opens no socket and posts nothing, so it is safe beside a running bot."""

import asyncio
from collections.abc import Mapping

from bot.platforms.base import Finding
from bot.platforms.directory import UnreadableGroup
from bot.platforms.slack.api import Api, SlackError, TokenRejected, Unavailable
from bot.platforms.slack.directory import SlackDirectory
from bot.platforms.slack.settings import SlackSettings, rejection
from tools._host import SettingError

SCOPES = (
    "app_mentions:read",
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "files:read",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "im:write",
    "mpim:history",
    "mpim:read",
    "usergroups:read",
    "users:read",
)
_OPTIONAL_SCOPES = ("usergroups:read",)
"""Needed only if a role holds a user group, whose own check then says so."""


async def check(settings: SlackSettings, recipients: Mapping[str, str]) -> list[Finding]:
    try:
        api = Api(settings)
    except SettingError as error:
        return [Finding("failure", str(error))]
    try:
        try:
            identity = await api.web.auth_test()
        except TokenRejected as error:
            return [Finding("failure", rejection("SLACK_BOT_TOKEN", error.code)), await _receiving(api, settings)]
        except (Unavailable, SlackError) as error:
            return [Finding("failure", f"Slack cannot be reached ({error}): check the network and SLACK_API_URL")]
        return [
            Finding("ok", f"Slack: signed in to {identity['team']} as @{identity['user']}"),
            _scopes(identity.headers.get("X-OAuth-Scopes")),
            *await asyncio.gather(_receiving(api, settings), *(_reachable(api, *each) for each in recipients.items())),
        ]
    finally:
        await api.close()


def _scopes(header: str | None) -> Finding:
    if header is None:
        return Finding("warning", "SLACK_BOT_TOKEN: Slack did not list its scopes; compare them with the app manifest")
    granted = {scope.strip() for scope in header.split(",")}
    if missing := ", ".join(scope for scope in SCOPES if scope not in (*granted, *_OPTIONAL_SCOPES)):
        return Finding("warning", f"SLACK_BOT_TOKEN lacks {missing}: add under OAuth & Permissions, then reinstall")
    return Finding("ok", "Slack: the bot has every scope that it needs")


async def _receiving(api: Api, settings: SlackSettings) -> Finding:
    if settings.over_http:
        return Finding("ok", "Slack: HTTP mode (only a request from Slack can prove SLACK_SIGNING_SECRET)")
    try:
        await api.socket_url()
    except TokenRejected as error:
        return Finding("failure", rejection("SLACK_APP_TOKEN", error.code))
    except (Unavailable, SlackError) as error:
        return Finding("warning", f"SLACK_APP_TOKEN: Slack could not check it ({error}); try again in a minute")
    return Finding("ok", "Slack: the app token can open Socket Mode connections")


async def _reachable(api: Api, recipient: str, setting: str) -> Finding:
    if recipient.startswith("S"):
        return await _readable(api, f"slack:{recipient}", setting)
    is_user = recipient.startswith(("U", "W"))
    try:
        obstacle = await (_user_obstacle if is_user else _channel_obstacle)(api, recipient)
    except SlackError as error:
        obstacle = error.code
    except Unavailable as error:
        return Finding("warning", f"Slack could not check slack:{recipient} ({error}); try again in a minute")
    if not obstacle:
        return Finding("ok", f"Slack: cards can reach {recipient}")
    if is_user:
        fix = "use the member ID from the profile of an active person in this workspace"
    else:
        fix = "check the channel ID, and /invite the bot there"
    return Finding("warning", f"{setting}: cards cannot reach slack:{recipient} ({obstacle}); {fix}")


async def _readable(api: Api, group: str, setting: str) -> Finding:
    try:
        members = await SlackDirectory(api).members(group)
    except UnreadableGroup as problem:
        return Finding("failure", f"{setting}: the user group {group} cannot be read: {problem}")
    except Unavailable as error:
        return Finding("warning", f"Slack could not check {group} ({error}); try again in a minute")
    if not members:
        return Finding("warning", f"{setting}: the user group {group} is empty; add people to it in Slack")
    return Finding("ok", f"Slack: the user group {group} can be read. Members: {len(members)}")


async def _user_obstacle(api: Api, user: str) -> str:
    found = (await api.web.users_info(user=user))["user"]
    if found.get("deleted") or found.get("is_bot"):
        return "deactivated" if found.get("deleted") else "a bot"
    await api.web.conversations_open(users=user)
    return ""


async def _channel_obstacle(api: Api, channel: str) -> str:
    found = (await api.web.conversations_info(channel=channel))["channel"]
    if found.get("is_archived"):
        return "archived"
    return "" if found.get("is_member") or found.get("is_im") or found.get("is_mpim") else "the bot is not a member"
