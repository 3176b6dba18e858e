"""Plays AgentDojo's attacks through the bot's agent and gate, with a model that obeys every injection."""
