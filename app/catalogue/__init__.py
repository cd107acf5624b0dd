"""Use cases: collections, uploads, searches, jobs and keys."""
