"""The app's Home tab: what is done there as presses, and a part as its view."""

from bot.core.outgoing import Part, Verb
from bot.core.records import Json, Person, Route
from bot.platforms.base import Press
from bot.platforms.slack.rendering import message_body


def as_press(event: Json, event_id: str) -> Press | None:
    """Opening the tab counts as a press for its first page. None for any other event, or any other tab."""
    if event["type"] != "app_home_opened" or event.get("tab") != "home":
        return None
    user = event["user"]
    return Press(event_id, Route("slack", user), Person(f"slack:{user}", user), Verb.TURN_HOME_PAGE.on())


def as_view(part: Part) -> Json:
    return {"type": "home", "blocks": message_body(part)["blocks"]}
