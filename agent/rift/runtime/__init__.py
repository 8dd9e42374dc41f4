"""The engine: no terminal, and no config files."""
