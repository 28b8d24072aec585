"""Queries as Markdown tables and as plots."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure


def print_rows(title: str, header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> None:
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|", flush=True)


def print_table(db: sqlite3.Connection, title: str, query: str) -> None:
    found = db.execute(query)
    print_rows(title, [name for name, *_ in found.description], found.fetchall())


def print_grid(db: sqlite3.Connection, title: str, query: str) -> None:
    """The query gives a row's name, a column's name and their cell."""
    grid: dict[Any, dict[Any, Any]] = defaultdict(dict)
    for row, column, cell in db.execute(query):
        grid[row][column] = cell
    columns = list(dict.fromkeys(column for cells in grid.values() for column in cells))
    rows = [[row, *(cells.get(column, "") for column in columns)] for row, cells in grid.items()]
    print_rows(title, ["", *columns], rows)


def plot(
    db: sqlite3.Connection, path: Path, query: str, across: int = 1, style: str = "o-"
) -> None:
    """The query gives a panel's title, a line's name, x and y."""
    found = db.execute(query)
    _, _, x_name, y_name = (name for name, *_ in found.description)
    panels: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for panel, line, *point in found:
        panels[panel][line].append(point)
    down = -(-len(panels) // across)
    width = 8 if across == 1 else 3.6
    figure = Figure(figsize=(width * across, 0.7 * width * down), layout="constrained")
    for place, (title, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(down, across, place, xlabel=x_name, ylabel=y_name)
        axes.set_title(title, fontsize="medium", parse_math=False)
        for name, points in lines.items():
            axes.plot(*zip(*points, strict=True), style, label=name)
        axes.grid(alpha=0.3)
    figure.axes[0].legend()
    figure.savefig(path)
