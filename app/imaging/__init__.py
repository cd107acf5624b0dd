"""Bytes in, upright sRGB pixels out."""
