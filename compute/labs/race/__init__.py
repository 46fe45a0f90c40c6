"""The mathematics of the Race lab."""
