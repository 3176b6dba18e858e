"""Ordinary requests through the whole bot, scored on what has happened at the end."""
