"""A lesson's step that has no run: only text and equations, or a picture of the lecturer's own."""
