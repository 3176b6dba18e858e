"""The built-in tools: a file or a folder for each feature. `tools._host.registry` says what one must hold."""
