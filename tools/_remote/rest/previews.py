"""A call's preview, made of the answer to a read."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tools._api.schema import Json
from tools._api.settings import SettingError
from tools._api.tool import Context, ToolError
from tools._remote.rest.calls import fetch
from tools._remote.rest.client import Client
from tools._remote.rest.endpoint import Endpoint


@dataclass(frozen=True)
class Preview:
    client: Client
    source: Endpoint
    fields: Sequence[str]
    """Those of the answer to show, with dots between the names of nested ones. With none, it is shown whole."""

    def check_fits(self, endpoint: Endpoint) -> None:
        """Raises SettingError unless it can be the preview of this endpoint."""
        if not self.source.is_read:
            raise SettingError(f"its preview would be a {self.source.method}; take it from a GET, which has no effect")
        for name in self.source.schema["required"]:
            if name not in endpoint.schema["properties"]:
                raise SettingError(
                    f"its preview needs the argument {name}, which it lacks; give both one name in the document"
                )

    async def __call__(self, arguments: Json, context: Context) -> str:
        """Its errors reach the model, so they hold nothing of the answer, which is for the approvers alone."""
        shared = {name: value for name, value in arguments.items() if name in self.source.schema["properties"]}
        try:
            answer = await fetch(self.client, self.source.request(self.source.validate(shared)))
        except (ToolError, ConnectionError, TimeoutError) as error:
            raise ToolError(f"its preview could not be made: {error}") from None
        if answer.status // 100 != 2:
            raise ToolError(f"its preview could not be made: the API answered HTTP {answer.status}")
        if not answer.is_whole:
            raise ToolError(f"its preview could not be made: {answer.text}")
        if not self.fields:
            return answer.text
        try:
            document = json.loads(answer.unconcealed)
        except (ValueError, RecursionError):
            raise ToolError("its preview could not be made: the API's answer is not JSON") from None
        return "\n".join(f"{field}: {self.client.conceal(_shown(document, field))}" for field in self.fields)


def _shown(value: Any, field: str) -> str:
    """A field's value as JSON, so that no text in it can pass for another line."""
    is_plain_key = isinstance(value, dict) and field in value
    for step in [field] if is_plain_key else field.split("."):
        members = {str(index): item for index, item in enumerate(value)} if isinstance(value, list) else value
        if not isinstance(members, dict) or step not in members:
            return "(not in the answer)"
        value = members[step]
    return json.dumps(value, ensure_ascii=False)
