"""Tables for a terminal of any width. A table that is too wide is rearranged, never cut."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from reloop.report.table import Column, Table, Value, one_line
from reloop.terminal import console

_GAP = "  "
_PROSE_WIDTH = 50


@dataclass(frozen=True)
class _Strip:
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
    strips, headlines = _arrange(table, width)
    for index, block in enumerate(_blocks(strips, width)):
        if index:
            yield Text()
        yield from _block_lines(block, headlines, width)
    for note in table.footnotes:
        yield from (Text(line, "dim") for line in _wrap(note, width))


def _arrange(table: Table, width: int) -> tuple[list[_Strip], list[str]]:
    """The roomiest layout that fits: keys move above their rows, and intervals go below their rates."""
    columns = list(zip(table.columns, zip(*table.grid, strict=True), strict=True))
    keys = [_strip(column, values, stack=False) for column, values in columns if column.kind == "key"]
    first = min(1, len(keys) - 1)
    layouts = [(0, False), (first, False), (first, True), (len(keys), False), (len(keys), True)]
    if _width(keys[first:]) <= width / 4:
        layouts.append((first, True))  # If the table has to be split anyway, short keys stay beside it.
    for lifted, stack in layouts:
        strips = [_strip(column, values, stack) for column, values in columns[lifted:]]
        if _width(strips) <= width:
            break
    return strips, [_headline(table.columns[:lifted], row) for row in table.grid]


def _headline(keys: list[Column], row: list[Value]) -> str:
    if len(keys) == 1:
        return one_line(row[0].text)
    return one_line(", ".join(f"{key.heading}: {value.text}" for key, value in zip(keys, row, strict=False)))


def _strip(column: Column, values: tuple[Value, ...], stack: bool) -> _Strip:
    room = max(len(value.interval) for value in values)
    cells = [_cell(column, value, stack, room) for value in values]
    words = one_line(column.heading).split()
    width = max([line.cell_len for cell in cells for line in cell] + [cell_len(word) for word in words])
    while len(heading := _wrap(column.heading, width)) > 2:
        width += 1
    return _Strip(column, heading, cells, width)


def _cell(column: Column, value: Value, stack: bool, room: int) -> list[Text]:
    if column.kind == "text":
        return [Text(line) for line in _wrap(value.text, _PROSE_WIDTH)]
    main = Text(one_line(value.text))
    if not room:
        return [main]
    if stack:
        return [main, Text(value.interval, "dim")] if value.interval else [main]
    return [Text.assemble(main, " ", (value.interval.ljust(room), "dim"))]


def _blocks(strips: list[_Strip], width: int) -> list[list[_Strip]]:
    """Split the columns that still do not fit into blocks, each of which repeats the keys."""
    keys = [strip for strip in strips if strip.column.kind == "key"]
    blocks = [list(keys)]
    for strip in strips[len(keys) :]:
        if len(blocks[-1]) > len(keys) and _width([*blocks[-1], strip]) > width:
            blocks.append(list(keys))
        blocks[-1].append(strip)
    return blocks


def _block_lines(block: list[_Strip], headlines: list[str], width: int) -> Iterator[Text]:
    depth = max(len(strip.heading) for strip in block)
    headings = [[""] * (depth - len(strip.heading)) + strip.heading for strip in block]
    yield from _side_by_side(block, [[Text(line) for line in heading] for heading in headings])
    yield Text("─" * _width(block), "dim")
    for index, headline in enumerate(headlines):
        if headline and (index == 0 or headline != headlines[index - 1]):
            yield from (Text(line, "bold") for line in _wrap(headline, width))
        yield from _side_by_side(block, [strip.cells[index] for strip in block])


def _side_by_side(block: list[_Strip], cells: list[list[Text]]) -> Iterator[Text]:
    for parts in zip_longest(*cells):
        line = Text(_GAP).join(strip.pad(part) for strip, part in zip(block, parts, strict=True))
        line.rstrip()
        yield line


def _width(strips: list[_Strip]) -> int:
    return sum(strip.width for strip in strips) + len(_GAP) * (len(strips) - 1)


def _wrap(words: str, width: int) -> list[str]:
    return textwrap.wrap(one_line(words), max(width, 1), break_on_hyphens=False) or [""]
