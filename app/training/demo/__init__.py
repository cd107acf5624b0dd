"""The demo's generated materials."""
