"""Embedding models on disk."""
