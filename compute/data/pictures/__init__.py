"""From picture files, or drawn creatures, to edge counts."""
