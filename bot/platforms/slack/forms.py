"""Forms as Slack's modal views, and their submissions as events."""

import json

from bot.core.forms import Field, Form, Mistake
from bot.core.records import Json, Person, Route
from bot.platforms.base import Submission

CALLBACK_ID = "form"
_INPUT = "input"
_LONGEST_TITLE = 24
_LONGEST_LABEL = 2000
_LONGEST_TEXT = 3000
_LONGEST_LINE = 60
"""A longer value gets a box of several lines."""


def as_view(form: Form, route: Route) -> Json:
    """A submission does not say where its button was, so the view carries the route."""
    metadata = {"data": form.data, "room": route.room, "thread": route.thread, "private": route.private}
    return {
        "type": "modal",
        "callback_id": CALLBACK_ID,
        "private_metadata": json.dumps(metadata),
        "title": _plain(form.title, _LONGEST_TITLE),
        "submit": _plain(form.submit_label, _LONGEST_TITLE),
        "close": _plain(form.close_label, _LONGEST_TITLE),
        "blocks": [{"type": "section", "text": _plain(form.text, _LONGEST_TEXT)}, *map(_input_block, form.fields)],
    }


def as_submission(payload: Json, sender: Person) -> Submission:
    view = payload["view"]
    metadata = json.loads(view["private_metadata"])
    route = Route("slack", metadata["room"], metadata["thread"], metadata["private"])
    values = {name: inputs[_INPUT].get("value") or "" for name, inputs in view["state"]["values"].items()}
    # The view's own id would not do: a form that had a mistake is submitted again.
    return Submission(payload["trigger_id"], route, sender, metadata["data"], values)


def as_errors(mistake: Mistake, view: Json) -> dict[str, str]:
    """The mistake, by the block to show it at. Slack shows an error only under an input."""
    inputs = [block["block_id"] for block in view["blocks"] if block["type"] == "input"]
    return {mistake.field if mistake.field in inputs else inputs[0]: mistake.text}


def _input_block(field: Field) -> Json:
    is_long = "\n" in field.value or len(field.value) > _LONGEST_LINE
    element = {"type": "plain_text_input", "action_id": _INPUT, "multiline": is_long}
    if field.value:
        element["initial_value"] = field.value
    label = _plain(field.label, _LONGEST_LABEL)
    block = {"type": "input", "block_id": field.name, "label": label, "element": element, "optional": field.optional}
    if field.hint:
        block["hint"] = _plain(field.hint, _LONGEST_LABEL)
    return block


def _plain(text: str, length: int) -> Json:
    return {"type": "plain_text", "text": text[:length], "emoji": False}
