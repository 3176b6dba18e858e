"""The assistant itself. Everything in this package is private: the public Python API is `tools`."""
