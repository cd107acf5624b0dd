"""Fitting `robust` and `classic` on simulated shots. All but the calibration needs PyTorch."""
