"""The mathematics of the Minimum ratio lab."""
