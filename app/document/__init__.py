"""What is kept: a tab's scene with its Undo history, autosaves and preferences."""
