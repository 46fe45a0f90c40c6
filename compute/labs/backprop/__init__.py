"""The mathematics of the Backprop lab."""
