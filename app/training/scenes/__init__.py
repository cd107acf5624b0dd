"""Simulate shops' pictures: packshots, rooms and lettering."""
