"""Running one query that only reads."""
