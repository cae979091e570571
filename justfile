set positional-arguments

# List the recipes
default:
    @just --list --unsorted

# Run a sweep, such as `just sweep ablation=l2_only`
sweep *settings:
    @python3 run.py sweep "$@"

# Run a sweep on a Ray cluster
submit *arguments:
    @python3 run.py submit "$@"

# Print the tables of a results folder
report *arguments:
    @python3 run.py report "$@"

# Run the quick tests
test *options:
    @python3 run.py test "$@"

# Measure speed against the baselines
bench *rows:
    @python3 run.py bench "$@"
