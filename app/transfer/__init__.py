"""Bring a catalogue in, and take it out again."""
