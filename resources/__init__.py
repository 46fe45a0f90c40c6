"""Presets, lessons, the guide, translations, data and the icon."""

from pathlib import Path

ROOT = Path(__file__).parent
