"""What `tool`, `Context` and `ToolError` are made of."""
