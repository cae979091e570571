"""Running the items of a grid, and making a row of each."""
