"""Adapters that translate and render. They decide nothing: the rules are in `bot.chat`."""
