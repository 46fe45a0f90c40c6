"""Practice: its page, the row in which any practice question is answered, and the student's record."""
