"""Reports on what other programs recorded: saved conversations, and ccusage's exports."""
