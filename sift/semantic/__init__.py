"""Semantic selection: a remote model judges which passages of a grep result a task needs."""
