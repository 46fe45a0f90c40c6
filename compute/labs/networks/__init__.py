"""Real networks: the race on their loss landscape, overfitting, sharpness, size, and what they learn."""
