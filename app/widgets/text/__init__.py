"""Labels, prose and typeset equations."""
