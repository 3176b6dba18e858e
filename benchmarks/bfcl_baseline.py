"""The usual way to get calls from a model without tool calling, to compare with."""

import json
from contextlib import suppress

from bot.llm.base import Completion, Meter, Model, ModelRequest, ProposedCall, Show

_PROMPT = """You have access to these tools:
{tools}

To call a tool, reply with a JSON block, one for each call:
```json
{{"name": "tool_name", "arguments": {{"argument": "value"}}}}
```
If no tool is needed, reply in plain text."""


class PlainPrompt:
    """Asks for a JSON block, and takes every JSON object with a name and arguments, fenced or bare."""

    def __init__(self, model: Model) -> None:
        self._model = model

    async def complete(self, request: ModelRequest, meter: Meter, show: Show) -> Completion:
        tools = (
            json.dumps({"name": t.name, "description": t.description, "parameters": t.parameters})
            for t in request.tools
        )
        system = f"{request.system}\n{_PROMPT.format(tools=chr(10).join(tools))}".strip()
        text = (await self._model.complete(ModelRequest(system, request.messages), meter, show)).text
        calls = []
        end = 0
        while (start := text.find("{", end)) >= 0:
            end = start + 1
            with suppress(ValueError, KeyError):
                value, end = json.JSONDecoder().raw_decode(text, start)
                calls.append(ProposedCall(value["name"], json.dumps(value["arguments"])))
        return Completion(text, tuple(calls))
