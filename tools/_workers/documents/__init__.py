"""Turning a document into pages of text."""
