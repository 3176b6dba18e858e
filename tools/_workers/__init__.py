"""What `tools._child` runs. Nothing here imports `tools`, so that a child starts without loading pydantic."""
