"""Keys, and what they permit."""
