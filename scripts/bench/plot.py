"""Draws throughput against length and divergence: plot.py GRID.json OUT.svg"""

import argparse
import json
from pathlib import Path
from typing import Literal

import matplotlib.pyplot as plt
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from report import Row


def draw_plot(rows: list[Row], output: Path) -> None:
    # Text stays text, and the same rows give the same file.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "wavetile"})
    figure, axes = plt.subplots(figsize=(8, 4.5), layout="constrained")
    rates = sorted({row["error_rate"] for row in rows if "error_rate" in row})
    tools: list[tuple[str, str, Literal["-", ":"]]] = [("wavetile", "seconds", "-")]
    if any("wfa2_seconds" in row for row in rows):
        tools.append(("WFA2-lib", "wfa2_seconds", ":"))
    legend = [Line2D([], [], color="black", linestyle=line, label=name) for name, _, line in tools]
    for index, rate in enumerate(rates):
        color = plt.get_cmap("viridis")(0.9 * index / len(rates))
        legend.append(Line2D([], [], color=color, label=f"{rate:.0%} divergence"))
        for _, time, line in tools:
            points = [
                (row["length"], row["pairs"] * row["length"] / row[time])
                for row in rows
                if row.get("error_rate") == rate
                and time in row
                and not (time == "wfa2_seconds" and row["wfa2_stopped"])
            ]
            axes.plot(*zip(*sorted(points), strict=True), color=color, linestyle=line, marker=".")
    axes.set(xscale="log", yscale="log", xlabel="Length", ylabel="Aligned bases, with CIGARs")
    axes.xaxis.set_major_formatter(EngFormatter(unit="bp"))
    axes.yaxis.set_major_formatter(EngFormatter(unit="bp/s"))
    axes.grid(alpha=0.3)
    axes.legend(handles=legend, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.savefig(output, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", type=Path, help="the JSON of the grid suite")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    draw_plot(json.loads(arguments.grid.read_text()), arguments.output)
