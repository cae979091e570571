"""Tables for a terminal of any width. A table that is too wide is rearranged, never cut."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest

from rich.cells import cell_len
from rich.text import Text

from reloop.report.table import Column, Table, Value, one_line
from reloop.terminal import console

_GAP = "  "
_PROSE_WIDTH = 50


@dataclass(frozen=True)
class _TextColumn:
    """A column, ready to print: the lines of its heading, and those of each row."""

    column: Column
    heading: list[str]
    cells: list[list[Text]]
    width: int

    def pad(self, line: Text | None) -> Text:
        line = line or Text()
        space = " " * (self.width - line.cell_len)
        return Text.assemble(space, line) if self.column.kind == "number" else Text.assemble(line, space)


def print_tables(tables: Iterable[Table]) -> None:
    out = console()
    for table in tables:
        out.print(Text("\n").join(lines(table, out.width)), soft_wrap=True, end="\n\n")


def lines(table: Table, width: int) -> Iterator[Text]:
    yield from (Text(line, "bold") for line in _wrap(table.caption, width))
    texts, headlines = _arrange(table, width)
    for index, block in enumerate(_blocks(texts, width)):
        if index:
            yield Text()
        yield from _block_lines(block, headlines, width)
    for note in table.footnotes:
        yield from (Text(line, "dim") for line in _wrap(note, width))


def _arrange(table: Table, width: int) -> tuple[list[_TextColumn], list[str]]:
    """The roomiest layout that fits: keys move above their rows, and intervals go below their rates."""
    columns = list(zip(table.columns, zip(*table.grid, strict=True), strict=True))
    keys = [_text_column(column, values, stack=False) for column, values in columns if column.kind == "key"]
    first = min(1, len(keys) - 1)
    layouts = [(0, False), (first, False), (first, True), (len(keys), False), (len(keys), True)]
    if _width(keys[first:]) <= width / 4:
        layouts.append((first, True))  # If the table has to be split anyway, short keys stay beside it.
    for above, stack in layouts:
        texts = [_text_column(column, values, stack) for column, values in columns[above:]]
        if _width(texts) <= width:
            break
    return texts, [_headline(table.columns[:above], row) for row in table.grid]


def _headline(keys: list[Column], row: list[Value]) -> str:
    if len(keys) == 1:
        return one_line(row[0].text)
    return one_line(", ".join(f"{key.heading}: {value.text}" for key, value in zip(keys, row, strict=False)))


def _text_column(column: Column, values: tuple[Value, ...], stack: bool) -> _TextColumn:
    room = max(len(value.interval) for value in values)
    cells = [_cell(column, value, stack, room) for value in values]
    words = one_line(column.heading).split()
    width = max([line.cell_len for line in chain(*cells)] + [cell_len(word) for word in words])
    while len(_wrap(column.heading, width)) > 2:
        width += 1
    return _TextColumn(column, _wrap(column.heading, width), cells, width)


def _cell(column: Column, value: Value, stack: bool, room: int) -> list[Text]:
    if column.kind == "text":
        return [Text(line) for line in _wrap(value.text, _PROSE_WIDTH)]
    main = Text(one_line(value.text))
    if not room:
        return [main]
    if stack:
        return [main, Text(value.interval, "dim")] if value.interval else [main]
    return [Text.assemble(main, " ", (value.interval.ljust(room), "dim"))]


def _blocks(texts: list[_TextColumn], width: int) -> list[list[_TextColumn]]:
    """Split the columns that still do not fit into blocks, each of which repeats the keys."""
    keys = [text for text in texts if text.column.kind == "key"]
    blocks = [list(keys)]
    for text in texts[len(keys) :]:
        if len(blocks[-1]) > len(keys) and _width([*blocks[-1], text]) > width:
            blocks.append(list(keys))
        blocks[-1].append(text)
    return blocks


def _block_lines(block: list[_TextColumn], headlines: list[str], width: int) -> Iterator[Text]:
    depth = max(len(text.heading) for text in block)
    headings = [[""] * (depth - len(text.heading)) + text.heading for text in block]
    yield from _side_by_side(block, [list(map(Text, heading)) for heading in headings])
    yield Text("─" * _width(block), "dim")
    for index, headline in enumerate(headlines):
        if headline and (index == 0 or headline != headlines[index - 1]):
            yield from (Text(line, "bold") for line in _wrap(headline, width))
        yield from _side_by_side(block, [text.cells[index] for text in block])


def _side_by_side(block: list[_TextColumn], cells: list[list[Text]]) -> Iterator[Text]:
    for parts in zip_longest(*cells):
        line = Text(_GAP).join(text.pad(part) for text, part in zip(block, parts, strict=True))
        line.rstrip()
        yield line


def _width(texts: list[_TextColumn]) -> int:
    return sum(text.width for text in texts) + len(_GAP) * (len(texts) - 1)


def _wrap(words: str, width: int) -> list[str]:
    return textwrap.wrap(one_line(words), max(width, 1), break_on_hyphens=False) or [""]
