"""Fit the network that combines `pb`'s cues."""
