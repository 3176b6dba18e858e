"""The Responses format for the fake model server, in terms of Chat Completions."""

from typing import Any

Json = dict[str, Any]


def fault(body: Json) -> str | None:
    if body.get("store") is not False:
        return "the conversation would be stored by the provider"
    if any("strict" not in tool for tool in body.get("tools", ())):
        return "a tool's optional arguments would silently become required"
    if unknown := body.keys() & {"messages", "stream_options", "max_tokens", "reasoning_effort"}:
        return f"unknown parameter {min(unknown)}"
    return None


def as_chat(body: Json) -> Json:
    """A reasoning item becomes the `reasoning_content` of the message that it precedes."""
    messages = [{"role": "system", "content": body["instructions"]}]
    for item in body["input"]:
        kind = item.get("type") or item["role"]
        if kind == "user":
            value = item["content"]
            messages.append({"role": "user", "content": value if isinstance(value, str) else list(map(_part, value))})
            continue
        if kind == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
            continue
        if messages[-1]["role"] != "assistant" or (kind == "assistant" and messages[-1]["content"]):
            messages.append({"role": "assistant", "content": None})
        if kind == "reasoning":
            messages[-1]["reasoning_content"] = item["encrypted_content"]
        elif kind == "function_call":
            function = {"name": item["name"], "arguments": item["arguments"]}
            messages[-1].setdefault("tool_calls", []).append({"id": item["call_id"], "function": function})
        else:
            messages[-1]["content"] = item["content"]
    request = {key: value for key, value in body.items() if key not in ("input", "instructions")}
    if "tools" in body:
        request["tools"] = [{"type": "function", "function": tool} for tool in body["tools"]]
    if isinstance(choice := body.get("tool_choice"), dict):
        request["tool_choice"] = {"type": "function", "function": {"name": choice["name"]}}
    return request | {"messages": messages}


def events(pieces: list[str], calls: list[Json], extra: Json, finish: str, usage: Json | None) -> list[Json]:
    items = []
    if "reasoning_content" in extra:
        thought = extra["reasoning_content"]
        items.append({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": thought})
    if pieces:
        parts = [{"type": "output_text", "text": "".join(pieces)}]
        items.append({"type": "message", "role": "assistant", "content": parts})
    items += [{"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls]
    status = "incomplete" if finish in ("length", "content_filter") else "completed"
    response = {"object": "response", "status": status, "error": None, "output": items, "usage": usage}
    return [
        {"type": "response.created", "response": response | {"status": "in_progress", "output": [], "usage": None}},
        *({"type": "response.output_text.delta", "delta": piece} for piece in pieces),
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": f"response.{status}", "response": response},
    ]


def _part(part: Json) -> Json:
    if part["type"] == "input_image":
        return {"type": "image_url", "image_url": {"url": part["image_url"]}}
    assert part["type"] == "input_text"
    return {"type": "text", "text": part["text"]}
