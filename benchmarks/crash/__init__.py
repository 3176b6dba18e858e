"""Kill the real bot while it is busy, and count what went wrong. docs/explanation/crash-testing.md gives the method."""
