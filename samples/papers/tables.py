"""Between the rows of a query and arrays."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

Array = np.ndarray


def column(db: sqlite3.Connection, query: str) -> list[Any]:
    return [value for (value,) in db.execute(query)]


def matrix(cells: Iterable[Any], rows: Sequence[Any], columns: Sequence[Any]) -> Array:
    """Sums cells of (row, column, value). Those of other rows or columns are left out."""
    row_of = {name: place for place, name in enumerate(rows)}
    column_of = {name: place for place, name in enumerate(columns)}
    values = np.zeros((len(rows), len(columns)))
    for row, name, value in cells:
        if row in row_of and name in column_of:
            values[row_of[row], column_of[name]] += value
    return values


def normalised(values: Array, axis: int = -1) -> Array:
    shares: Array = values / values.sum(axis, keepdims=True)
    return shares
