"""What can be drawn without knowing any lab or tab, and the theme that it is drawn in."""
