"""reloop verify examples/bakery.py method.checks=examples/own_check.py:huge_coefficients"""

from reloop import Finding, Solved


def huge_coefficients(solved: Solved):
    for group in solved.outline.groups:
        rows = [solved.formulation.constraints[position] for position in group.members]
        if any(abs(factor) > 1e6 for row in rows for factor in getattr(row, "terms", {}).values()):
            evidence = f"The constraints {group} have a coefficient above a million."
            yield Finding("warning", "huge", evidence, lines=group.lines, subject=group.name)
