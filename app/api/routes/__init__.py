"""Thin routes over the catalogue's use cases, one module a subject."""
