"""What executes inside a sandbox. Of the rest of ReLoop it imports only `reloop.formulation`."""
