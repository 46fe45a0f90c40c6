"""Tables, data sets and pictures."""
