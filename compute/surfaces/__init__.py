"""A loss of two variables: its settings, its values on a grid, and the gallery."""
