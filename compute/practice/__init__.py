"""Practice: seeded problems, the marking of answers with their usual slips, and a student's record."""
