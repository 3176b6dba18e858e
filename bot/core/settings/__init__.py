"""Settings, by subject. They come from the environment, then from `.env` in the working directory."""
