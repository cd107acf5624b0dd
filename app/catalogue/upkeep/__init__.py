"""Look after an installation: back it up, restore it, check it, move it."""
