"""Drawing training sets, and the bounds on how much they can mislead."""
