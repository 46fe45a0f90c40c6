"""One search over views, presets, lesson steps and terms."""
