"""Homework in the window: its ranges, the page that a student hands in from, and the marks."""
