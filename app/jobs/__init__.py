"""The queue of background work, and the threads that run it."""
