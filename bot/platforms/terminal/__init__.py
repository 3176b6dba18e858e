"""The terminal, with a person at it or with piped input."""
