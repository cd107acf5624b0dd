"""Protocols, scores and reports that measure the descriptors on folders of pictures."""
