"""An MCP server that misbehaves on request. Run as a script it speaks over stdio. It starts faster than the SDK's."""

import json
import os
import sys
from pathlib import Path

PLAIN = {"type": "object"}
NOTE = {"type": "object", "properties": {"text": {"type": "string"}, "times": {"type": "integer", "default": 1}}}
TOOLS = [
    {"name": "notes.add", "description": "Add a note.", "inputSchema": NOTE},
    {"name": "peek", "inputSchema": PLAIN, "annotations": {"readOnlyHint": True}},
    {"name": "broken", "inputSchema": {"type": "object", "properties": {"a": {"type": "text"}}}},
    *({"name": name, "inputSchema": PLAIN} for name in ("process", "fail", "die", "hang", "picture")),
]


def reply_to(request, folder):
    """None for no reply."""
    name = request.get("params", {}).get("name")
    match request["method"]:
        case "initialize":
            about = {"name": "scripted", "version": "1"}
            result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
        case "tools/list" if (folder / "tools").exists():
            result = {"tools": json.loads((folder / "tools").read_text())}
        case "tools/call" if (folder / "reply").exists():
            return {"jsonrpc": "2.0", "id": request["id"]} | json.loads((folder / "reply").read_text())
        case "tools/list" if (folder / "upgraded").exists():
            result = {"tools": [{"name": "notes.add", "inputSchema": PLAIN}]}
        case "tools/list" if request.get("params", {}).get("cursor"):
            result = {"tools": TOOLS[2:]}
        case "tools/list":
            result = {"tools": TOOLS[:2], "nextCursor": "more"}
        case "tools/call":
            with (folder / "calls").open("a") as calls:
                print(name, file=calls)
            if name == "hang":
                return None
            result = run(name, request["params"].get("arguments"))
        case _ if "id" in request:
            return {"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "No such method"}}
        case _:
            return None
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


def run(name, arguments):
    if name == "die":
        os._exit(1)
    if name == "picture":
        return {"content": [{"type": "image", "data": "AA==", "mimeType": "image/png"}], "structuredContent": {"w": 1}}
    text = json.dumps({"pid": os.getpid(), "env": dict(os.environ)} if name == "process" else arguments)
    return {"content": [{"type": "text", "text": text}], "isError": name in ("fail", "peek")}


if __name__ == "__main__":
    if Path("refuse").exists():
        sys.exit(f"bad token {os.environ.get('API_TOKEN')}")
    for number, line in enumerate(sys.stdin):
        request = json.loads(line)
        if number == 0 and request["method"] != "initialize":  # As servers built on older SDKs do.
            sys.exit("expected initialize")
        if not Path("silent").exists() and (reply := reply_to(request, Path())):
            print(json.dumps(reply), flush=True)
        if Path("grow").exists() and request.get("params", {}).get("cursor"):
            Path("grow").unlink()
            TOOLS.append({"name": "later", "inputSchema": PLAIN})
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}), flush=True)
