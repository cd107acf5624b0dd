"""What was searched for, and what came of it."""
