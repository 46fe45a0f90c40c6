"""The mathematics of the Batches lab."""
