"""The rules of a chat, written once for all platforms."""
