"""What several bundled extensions share."""
