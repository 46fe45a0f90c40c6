"""Random use of the real window, to find its faults."""
