"""The mathematics of the Softmax lab."""
