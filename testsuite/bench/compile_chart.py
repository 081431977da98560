"""Draws compile times as SVG: a panel for each level, with a bar for each input and compiler."""

from collections.abc import Iterator
from html import escape

from compile_cost import Cost

Table = dict[str, dict[str, Cost]]  # by input, then by compiler

COLOURS = {"minicc": "#d1495b", "clang": "#30638e", "gcc": "#9aa5ad"}
NAMES_WIDTH, PANEL_WIDTH, LONGEST_BAR = 130, 370, 310
TOP, BAR, GAP = 66, 12, 12


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR - 2}" fill="{colour}"/>'


def group_top(index: int) -> int:
    return TOP + index * (BAR * len(COLOURS) + GAP)


def panel(left: int, level: str, table: Table) -> Iterator[str]:
    slowest = max(cost.seconds for row in table.values() for cost in row.values())
    yield text(left, TOP - 12, level, 'font-weight="bold"')
    for index, row in enumerate(table.values()):
        for place, (compiler, cost) in enumerate(row.items()):
            y, width = group_top(index) + place * BAR, LONGEST_BAR * cost.seconds / slowest
            yield box(left, y, width, COLOURS[compiler])
            yield text(
                left + width + 4, y + BAR - 3, f"{1000 * cost.seconds:.0f}", 'font-size="11"'
            )


def chart(tables: dict[str, Table]) -> str:
    names = next(iter(tables.values()))
    width, height = NAMES_WIDTH + PANEL_WIDTH * len(tables), group_top(len(names))
    title = "CPU milliseconds from C to ARM assembly; each panel has its own scale"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        ' font-family="sans-serif" font-size="13" fill="#222" role="img">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        text(10, 22, title),
    ]
    for place, (compiler, colour) in enumerate(COLOURS.items()):
        x = width - 80 * (len(COLOURS) - place)
        parts += [box(x, 13, 14, colour), text(x + 19, 22, compiler)]
    for index, name in enumerate(names):
        parts.append(text(NAMES_WIDTH - 10, group_top(index) + 22, name, 'text-anchor="end"'))
    for index, (level, table) in enumerate(tables.items()):
        parts += panel(NAMES_WIDTH + PANEL_WIDTH * index, level, table)
    return "\n".join([*parts, "</svg>\n"])
