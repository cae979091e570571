"""An audit, for reading."""

from collections.abc import Sequence

from reloop.benchmarks.retail.published.audit import Audit


def describe(audits: Sequence[Audit]) -> str:
    continuous = [audit for audit in audits if not audit.integer]
    integer = [audit for audit in audits if audit.integer]
    sections = {
        "Continuous labels that the prompt's split order contradicts": _moved_by_split(continuous),
        "Integer labels that the prompt's split order contradicts": _moved_by_split(integer),
        "Prompts whose split equation leaves out their own lead times or returns": [
            _beside(audit, "read literally", audit.literal) for audit in audits if audit.literal is not None
        ],
        "Instances with an idle mechanism": [f"{a.id}: {', '.join(a.idle)}" for a in audits if a.idle],
        "Labels that the reference model refutes": [
            _beside(audit, "bound" if audit.integer else "optimum", audit.bound)
            for audit in audits
            if audit.label_holds is False
        ],
        "Integer labels beside the reference model": [_integer(audit) for audit in integer],
    }
    held = [audit.label_holds for audit in continuous if audit.label_holds is not None]
    summary = f"The reference model reproduces {sum(held)} of {len(held)} continuous labels."
    unlabelled = sum(audit.label is None for audit in audits)
    if unlabelled:
        summary += f" Rows without a numeric label: {unlabelled}."
    parts = ("\n  ".join([f"{title}: {len(lines)}", *lines]) for title, lines in sections.items())
    return "\n\n".join([*parts, summary])


def _moved_by_split(audits: Sequence[Audit]) -> list[str]:
    return [_beside(audit, "prompt", audit.split) for audit in audits if audit.split is not None]


def _integer(audit: Audit) -> str:
    plan = "" if audit.objective is None else f", best plan {_against_label(audit, audit.objective)}"
    return _beside(audit, "bound", audit.bound) + plan


def _beside(audit: Audit, name: str, value: float) -> str:
    label = "no label" if audit.label is None else f"label {audit.label:,.2f}"
    return f"{audit.id}: {label}, {name} {_against_label(audit, value)}"


def _against_label(audit: Audit, value: float) -> str:
    return f"{value:,.2f}" + (f" ({value / audit.label - 1:+.2%})" if audit.label else "")
