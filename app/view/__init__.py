"""`View`, the tab that shows one, and the stage, inspector and transport that it is given."""
