"""A query's way: its surface, its vector, the nearest materials, and how far to trust them."""
