"""One folder for each lab, with its `scene`, `results`, `jobs` and `facts`."""
