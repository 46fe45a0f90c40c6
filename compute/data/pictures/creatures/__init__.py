"""The built-in data: two families of creatures, drawn from a seed."""
