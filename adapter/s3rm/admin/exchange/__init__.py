"""Lessons in and out: the import's readers, the export and the demo."""
