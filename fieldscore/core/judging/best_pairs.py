"""The best one-to-one pairing of a matrix's rows with its columns."""

from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import require

_SMALL = 4  # Up to this many rows and columns, every pairing is tried, for all such blocks at once.


def best_pairs(worth: NDArray[Any], is_ordered: bool = False) -> dict[int, int]:
    """The pairs of row and column with the most worth. None is worth 0, and if `is_ordered` no two cross."""
    if not worth.any():
        return {}
    if is_ordered:
        return _alignment(worth)
    rows = np.flatnonzero(worth.any(axis=1))
    columns = worth.argmax(axis=1)[rows]
    # When no two rows want the same column, each having its favourite is the best there is.
    if len(set(columns.tolist())) < len(columns):
        rows, columns = require("scipy.optimize", "Pairing line items").linear_sum_assignment(worth, maximize=True)
    return {row: column for row, column in zip(rows.tolist(), columns.tolist(), strict=True) if worth[row, column]}


def _alignment(worth: NDArray[Any]) -> dict[int, int]:
    """Needleman and Wunsch's method, with no cost for a gap."""
    best = np.zeros(np.add(worth.shape, 1))
    for row, own in enumerate(worth):
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(best[row, 1:], best[row, :-1] + own))
    (row, column), pairs = worth.shape, {}
    while row and column:
        if best[row, column] == best[row - 1, column]:
            row -= 1
        elif best[row, column] == best[row, column - 1]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            pairs[row] = column
    return pairs


def count_hard_blocks(heights: NDArray[np.intp], widths: NDArray[np.intp]) -> int:
    """How many of the blocks need the solver."""
    several, small = (
        [np.count_nonzero((side > 1) & (side <= most)) for side in (heights, widths)] for most in (np.inf, _SMALL)
    )
    return int(several[0] * several[1] - small[0] * small[1])


def best_in_blocks(
    worth: NDArray[Any], heights: NDArray[np.intp], widths: NDArray[np.intp], is_ordered: bool
) -> NDArray[np.float64]:
    """Cut the matrix into blocks of these heights and widths, and give the worth of each one's best pairing."""
    best = np.zeros((len(heights), len(widths)))
    tops, lefts = heights.cumsum() - heights, widths.cumsum() - widths
    for height in np.unique(heights[heights > 0]):
        rows = np.flatnonzero(heights == height)
        for width in np.unique(widths[widths > 0]):
            columns = np.flatnonzero(widths == width)
            cells = np.ix_(
                *(
                    (starts[:, None] + np.arange(size)).ravel()
                    for starts, size in ((tops[rows], height), (lefts[columns], width))
                )
            )
            blocks = worth[cells].reshape(len(rows), height, len(columns), width).transpose(1, 3, 0, 2)
            best[np.ix_(rows, columns)] = _best_of_each(
                blocks if height <= width else blocks.swapaxes(0, 1), is_ordered
            )
    return best


def _best_of_each(blocks: NDArray[Any], is_ordered: bool) -> NDArray[np.float64]:
    """The worth of each block's best pairing. The first two axes are within a block, the shorter first."""
    fewer, more = blocks.shape[:2]
    if fewer == 1:
        return blocks[0].max(axis=0)
    best = np.zeros(blocks.shape[2:])
    if more <= _SMALL and not is_ordered:
        for chosen in permutations(range(more), fewer):
            np.maximum(best, blocks[range(fewer), chosen].sum(axis=0), out=best)
        return best
    for row, column in np.argwhere(blocks.any(axis=(0, 1))).tolist():
        block = blocks[:, :, row, column]
        best[row, column] = sum(float(block[pair]) for pair in best_pairs(block, is_ordered).items())
    return best
