"""Generated materials and simulated photos of them, for a first look. Pure functions: no file, no store."""
