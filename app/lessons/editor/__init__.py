"""Writing a lesson beside the stage, with no text editor."""
