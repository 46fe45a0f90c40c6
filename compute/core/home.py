"""Slopewise's own folder. This imports little, since a failure to start is logged there."""

import os
from pathlib import Path


def home() -> Path:
    """It holds preferences, progress, autosaves, the files that lessons carry, and the log."""
    from platformdirs import user_data_dir

    return Path(os.environ.get("SLOPEWISE_HOME") or user_data_dir("Slopewise", appauthor=False))
