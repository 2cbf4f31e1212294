"""Draws the chart of the README. Its arguments are the table that the benchmark printed, and the picture to write."""

import sys
from pathlib import Path

from matplotlib import pyplot

GRID = "512x512x80/double"
BARS = {"stencil": "#0b6fb8", "Tuned by hand": "#9cc3e0", "GridTools": "#8c8c8c"}


def times_in(table: str) -> dict[str, list[float]]:
    """Of the kernels that all three have."""
    rows = [[cell.strip() for cell in line.split("|")[1:6]] for line in table.splitlines() if line.startswith("|")]
    return {name: [float(ms) for ms in times] for name, grid, *times in rows if grid == GRID and "-" not in times}


def draw(times: dict[str, list[float]], picture: Path) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "stencil", "font.size": 9})
    figure, axes = pyplot.subplots(figsize=(8, 2.9), layout="constrained")
    for n, (label, colour) in enumerate(BARS.items()):
        places = [kernel + 0.28 * (n - 1) for kernel in range(len(times))]
        bars = axes.bar(places, [each[n] for each in times.values()], 0.27, color=colour, label=label)
        axes.bar_label(bars, fmt="%.0f", fontsize=8)
    axes.set_xticks(range(len(times)), list(times))
    axes.set_ylabel("ms on 512 × 512 × 80 doubles")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(picture, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    # A filter may have left out what the chart shows.
    if found := times_in(Path(sys.argv[1]).read_text()):
        draw(found, Path(sys.argv[2]))
        print(f"\nThe chart is in {sys.argv[2]}.")
