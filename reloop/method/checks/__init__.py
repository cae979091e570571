"""L2: the testers, and the checks that they apply to a program that solves."""
