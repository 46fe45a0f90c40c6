"""Homework: the students' copy of a lesson, each student's variant, hand-ins and their marks."""
