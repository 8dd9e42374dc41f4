"""One presenter for each tool, or for each family of tools that print alike."""
