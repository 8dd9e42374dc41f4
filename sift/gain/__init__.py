"""The report on the usage history: read it, total it, and lay it out."""
