"""The loop that works on a chat, and the model behind it."""
