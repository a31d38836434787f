"""Turns text into vectors, with a model on this machine or behind an HTTP endpoint."""
