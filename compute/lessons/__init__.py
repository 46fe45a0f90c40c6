"""Lessons as data: their steps and questions, and the marking of answers."""
