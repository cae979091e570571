"""Tables of what `reloop explain` has stored. They are empty until it has run."""
