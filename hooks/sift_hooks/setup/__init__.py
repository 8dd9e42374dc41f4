"""`sift init` and `sift doctor`: changes are planned in memory, shown, and only then written."""
