"""Tables to paste into a document: Markdown and LaTeX."""

import re
from collections.abc import Iterable, Sequence

from reloop.report.table import AT_LEAST, LIMITED, REPLAY, Table, Value, one_line

# An underscore inside a word is plain in CommonMark. `://`, `www.` and `@` would become links on GitHub.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # `\\` would take these as its own
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        AT_LEAST: r"$\geq$",
        LIMITED: r"\dag{}",
        REPLAY: r"\ddag{}",
    }
)


def markdown(tables: Sequence[Table], notes: Sequence[str]) -> str:
    return "\n\n".join([*map(_markdown_text, notes), *map(_markdown_table, tables)]) + "\n"


def _markdown_table(table: Table) -> str:
    rows = [
        [_markdown_text(column.heading) for column in table.columns],
        ["--:" if column.kind == "number" else ":--" for column in table.columns],
    ]
    for values in table.grid:
        rows.append([f"{_markdown_text(value.text)} {value.interval}".strip() for value in values])
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([f"### {_markdown_text(table.caption)}", grid, *map(_markdown_text, table.footnotes)])


def _markdown_text(words: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(words))


def latex(tables: Sequence[Table], notes: Sequence[str]) -> str:
    comments = [f"% {one_line(note)}" for note in (r"Needs \usepackage{booktabs,adjustbox}.", *notes)]
    return "\n\n".join(["\n".join(comments), *map(_latex_table, tables)]) + "\n"


def _latex_table(table: Table) -> str:
    layout = "".join({"key": "l", "number": "r", "text": "p{12em}"}[column.kind] for column in table.columns)
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{_latex_text(' '.join([f'{table.caption}.', *table.footnotes]))}}}",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{{layout}}}",
            r"\toprule",
            _latex_row(_latex_text(column.heading) for column in table.columns),
            r"\midrule",
            *(_latex_row(map(_latex_value, row)) for row in table.grid),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            r"\end{table}",
        ]
    )


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_value(value: Value) -> str:
    return _latex_text(value.text) + (rf" {{\scriptsize {value.interval}}}" if value.interval else "")


def _latex_text(words: str) -> str:
    return one_line(words).translate(_LATEX)
