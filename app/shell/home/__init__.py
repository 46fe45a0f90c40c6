"""The home page: where to carry on, the course with its scores, and the gallery of views."""
