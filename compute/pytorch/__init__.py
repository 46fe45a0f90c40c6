"""Runs written out as PyTorch scripts. Slopewise itself never imports PyTorch."""
