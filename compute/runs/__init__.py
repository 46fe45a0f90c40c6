"""Optimizers on a surface, with their histories and verdicts, for any lab that shows a path."""
