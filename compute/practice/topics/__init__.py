"""The kinds of problem in each topic, with the slips that students make in them."""
