"""The index of a single server: vectors in memory, and FAISS."""
