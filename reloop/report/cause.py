"""One item's cause and edit, as parts of its story."""

from collections.abc import Iterator

from reloop.report.story import Part
from reloop.store.explained import UNEXPLAINED, Explanation
from reloop.store.row import Row

_MOST_LINES = 10


def cause_parts(row: Row, item: Explanation | None) -> Iterator[Part]:
    if item is None:
        return
    source = row.code.splitlines()
    said = [item.evidence]
    if item.edit and not item.model_labelled:
        said.append(f"Edit: {item.edit}")
    for line in item.lines[:_MOST_LINES]:
        if 0 < line <= len(source):
            said.append(f"  line {line}: {source[line - 1].strip()}")
    title = f"Cause: {item.cause}" + (" (model-labelled)" if item.model_labelled else "")
    yield Part("result", title, "\n".join(said), tone="warn" if item.cause == UNEXPLAINED else "")
    for proposal in item.proposals:
        title = f"Model-labelled by {proposal.by}: {proposal.cause or 'no class'}"
        lead = f"{proposal.reason} {proposal.check}"
        yield Part("diff", title, proposal.edit, lead, "good" if proposal.checked else "warn")
