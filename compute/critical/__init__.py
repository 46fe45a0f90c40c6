"""Finding critical points, and the one judge of what kind a point is."""
