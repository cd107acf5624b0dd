"""Dissimilarities, candidate search and re-ranking."""
