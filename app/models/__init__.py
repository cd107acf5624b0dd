"""Fetch, prepare, fingerprint and run the networks."""
