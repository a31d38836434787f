"""The wiki pages that are kept as files in this project."""
