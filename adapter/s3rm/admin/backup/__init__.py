"""Backups: a snapshot of the installation, and the restic repositories that keep it."""
