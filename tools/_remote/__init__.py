"""Tools that a server describes. What their kinds share is here, and each kind has a folder."""
