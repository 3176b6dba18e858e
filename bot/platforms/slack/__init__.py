"""Slack, by Socket Mode or over HTTP."""

from bot.platforms.slack.adapter import Slack

__all__ = ["Slack"]
