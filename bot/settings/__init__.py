"""The settings that depend on which platforms there are, and all together. `bot.core.settings` has the rest."""
