"""Presenting: the full screen, the pointer, pen, spotlight and zoom, and their keys."""
