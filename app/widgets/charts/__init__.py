"""Charts with named axes."""
