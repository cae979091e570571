"""What makes `verify` a linter: finding scripts and their files, notebooks, and silencing."""
