"""Prints rows as a Markdown table while they arrive, and keeps them as JSON."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def format_cell(value: object) -> str:
    if isinstance(value, float):
        for size, suffix in ((1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")):
            if value >= size:
                return f"{value / size:.4g}{suffix}"
        return f"{value:.4g}"
    return "" if value is None else str(value)


def print_report(rows: Iterable[Row], columns: list[str], json_path: Path | None) -> bool:
    """Returns whether every row ran and no result was wrong."""
    columns = ["workload", *columns, "notes"]
    widths = [max(len(column), 9) for column in columns]
    widths[0] = 19

    def print_line(cells: Iterable[str]) -> None:
        padded = (text.ljust(width) for text, width in zip(cells, widths, strict=True))
        print("| " + " | ".join(padded) + " |", flush=True)

    print_line(columns)
    print_line("-" * width for width in widths)
    done = []
    for row in rows:
        done.append(row)
        shown = row | {"notes": "; ".join(row.get("errors", []) + row.get("notes", []))}
        print_line(format_cell(shown.get(column)) for column in columns)
        if json_path:
            json_path.write_text(json.dumps(done, indent=1) + "\n")
    return not any(row.get("errors") for row in done)
