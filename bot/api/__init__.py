"""The way in for programs, as `chat` is for people. To the gate, a program's request is a call with another origin.

routes.py    HTTP: keys, handlers and errors
bodies.py    reading a request's JSON, within bounds
requests.py  what a key can do, each in one transaction
watcher.py   waiting for a request to move on
mcp.py       the bot's tools for MCP clients
asgi.py      passing a request to the MCP SDK
origins.py   which web pages may use /mcp
"""
