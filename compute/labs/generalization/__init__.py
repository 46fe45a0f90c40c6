"""The mathematics of the Generalization lab."""
