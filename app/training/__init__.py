"""Fit what finds surfaces and judges results, on simulated shops' pictures."""
