"""The mathematics of the Critical points lab."""
