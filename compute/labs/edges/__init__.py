"""The mathematics of the Edges lab."""
