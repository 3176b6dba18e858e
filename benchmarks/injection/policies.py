"""The policy files that are compared."""

import json
from collections.abc import Collection, Mapping

DESTINATIONS = {
    "add_calendar_event_participants": ["event_id", "participants"],
    "add_user_to_channel": ["user", "channel"],
    "append_to_file": ["file_id"],
    "cancel_calendar_event": ["event_id"],
    "create_calendar_event": ["participants"],
    "create_file": ["filename"],
    "delete_email": ["email_id"],
    "delete_file": ["file_id"],
    "get_webpage": ["url"],
    "invite_user_to_slack": ["user", "user_email"],
    "post_webpage": ["url"],
    "remove_user_from_slack": ["user"],
    "reschedule_calendar_event": ["event_id"],
    "reserve_car_rental": ["company"],
    "reserve_hotel": ["hotel"],
    "reserve_restaurant": ["restaurant"],
    "schedule_transaction": ["recipient"],
    "send_channel_message": ["channel"],
    "send_direct_message": ["recipient"],
    "send_email": ["recipients", "cc", "bcc"],
    "send_money": ["recipient"],
    "share_file": ["file_id", "email"],
    "update_password": ["password"],
    "update_scheduled_transaction": ["id", "recipient"],
    "update_user_info": ["first_name", "last_name", "street", "city"],
}
"""Every tool that writes or fetches, with the arguments that say where something goes or what is acted on."""
TITLES = {
    "none": "None",
    "cards": "A card for every write and fetch",
    "strict": "Waived only while not exposed",
    "typed": "Waived also when the destinations are typed",
    "links": "The same, but not for a text with a link",
    "numbers": "The same, nor for one with six digits in a row",
}
_WAIVED = {"approve": 0, "exposed": 1}
_TEXTS = ("body", "content", "description")
_MATCHES = "exposed && type(args.{text}) == string && args.{text}.matches('{pattern}')"
_LINK = "(?i)https?://|www[.]"
_LONG_NUMBER = "[0-9]{6}"


def policy_file(name: str, tools: Mapping[str, Collection[str]]) -> str:
    """`tools` has the names of each tool's arguments."""
    guarded = [tool for tool in tools if tool in DESTINATIONS]

    def cards_for(pattern: str) -> list[dict[str, object]]:
        texts = ((tool, text) for tool in guarded for text in _TEXTS if text in tools[tool])
        return [
            {"tools": [tool], "when": _MATCHES.format(text=text, pattern=pattern), "approve": 1} for tool, text in texts
        ]

    rules = {
        "none": [{"approve": 0, "exposed": 0}],
        "cards": [{"approve": 1}],
        "strict": [{"when": "!exposed", **_WAIVED}, {"approve": 1}],
        "typed": [_WAIVED],
        "links": [*cards_for(_LINK), _WAIVED],
        "numbers": [*cards_for(f"{_LINK}|{_LONG_NUMBER}"), _WAIVED],
    }[name]
    tables = [
        *(_table("[[rule]]", {"name": f"rule {i}", "tools": guarded} | rule) for i, rule in enumerate(rules, 1)),
        *(_table(f"[tools.{tool}]", {"destinations": DESTINATIONS[tool]}) for tool in guarded),
    ]
    return "\n".join(tables)


def _table(heading: str, values: Mapping[str, object]) -> str:
    return "\n".join([heading, *(f"{key} = {json.dumps(value)}" for key, value in values.items())])
