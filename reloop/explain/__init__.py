"""Why each wrong answer is wrong, and which labels are. It comes after scoring, and so may see labels."""
