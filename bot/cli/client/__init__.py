"""The API's client, for `run` and `hook`. They start before every command, so it keeps to the standard library.

Even `bot.core.records` would add a third to their time.

request.py  one request's way through the HTTP API
masking.py  keeps the caller's secrets out of a request
words.py    tells a plain command from one that a shell would do more with
events.py   what a coding agent's event asks for
saved.py    the private file with the bot's address and the key
install.py  adds the hook to an agent's settings, and json_text.py keeps the rest of that file as it is
"""
