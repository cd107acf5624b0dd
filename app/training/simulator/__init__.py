"""Generate materials, and photograph them. Needs PyTorch."""
