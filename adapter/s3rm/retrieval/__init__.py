"""Ranks Lessons by their words and, when switched on, by their meaning."""

from s3rm.retrieval.facade import Retrieval
from s3rm.retrieval.results import Allowed, Hit, Ranking

__all__ = ["Allowed", "Hit", "Ranking", "Retrieval"]
