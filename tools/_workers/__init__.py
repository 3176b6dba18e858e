"""What `tools._builtin._child` runs. Nothing here imports `tools`, so that a child starts without loading pydantic."""
