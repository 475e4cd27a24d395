#!/usr/bin/env python3
"""Times tieout beside DuckDB, Polars and coreutils, on seeded inputs of many shapes.

    python3 benches/peers.py target/release/tieout [--rows N] [--seed N] [--runs N] [--only WORD]

Each tool writes the rows that two files do not share, and all must find the same number. A peer that is not installed
is left out. Python's start and imports are not counted against a peer, while tieout is timed as a whole process.
"""

import argparse
import gzip
import importlib.util
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

Row = list[str]


def account(number: int) -> str:
    return f"AC{number * 2654435761 % 2**32:010d}"


def uuid(number: int) -> str:
    digits = f"{number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


@dataclass(frozen=True)
class Shape:
    name: str
    key: Callable[[int], str] = account
    text: Callable[[int], str] = lambda number: f"Customer {number % 9973}"
    key_columns: str = "id"
    more_columns: int = 0
    changed: float = 0.01
    share_of_rows: float = 1.0
    share_of_second: float = 1.0
    quoted: bool = False
    european: bool = False
    reordered: bool = False
    nearly_sorted: bool = False
    ending: str = ".csv"
    has_plain_lines: bool = True
    options: tuple[str, ...] = ()


SHAPES = [
    Shape("short keys"),
    Shape("UUID keys", key=uuid),
    Shape("composite keys", key=lambda number: account(number // 28), key_columns="id,day"),
    Shape("200-byte URIs", key=lambda number: f"https://example.org/{'section/' * 18}{uuid(number)}", share_of_rows=0.5),
    Shape("100 columns", more_columns=96, share_of_rows=0.1),
    Shape("every field quoted", quoted=True),
    Shape("line breaks in fields", text=lambda number: f'"Flat {number % 97}\nHigh Street"', has_plain_lines=False),
    Shape("non-Latin text", key=lambda number: "счёт" + account(number), text=lambda number: f"東京支店 {number % 9973}"),
    Shape("European notation", european=True),
    Shape("columns in another order", reordered=True, has_plain_lines=False),
    Shape("30% different", changed=0.3),
    Shape("100% different", changed=1.0),
    Shape("one giant key", key=lambda number: account(number * (number % 2))),
    Shape("nearly sorted", nearly_sorted=True),
    Shape("one side tiny", share_of_second=0.001),
    Shape("gzip", ending=".csv.gz", has_plain_lines=False),
    Shape("--ignore-case", options=("--ignore-case",)),
    Shape("--uri", key=lambda number: f"https://example.org/a/{number}", options=("--uri",)),
]


def make_row(shape: Shape, number: int, is_changed: bool) -> Row:
    amount = f"{number - 5000}.{(number + is_changed) % 100:02d}"
    row = [shape.key(number), f"2026-02-{number % 28 + 1:02d}", shape.text(number)]
    row.append(amount.replace(".", ",") if shape.european else amount)
    return row + [str((number + column) % 1000) for column in range(shape.more_columns)]


def write_inputs(shape: Shape, rows: int, rng: random.Random, folder: Path) -> list[Path]:
    header = ["id", "day", "name", "amount"] + [f"field{column}" for column in range(shape.more_columns)]
    paths = [folder / f"{name}{shape.ending}" for name in "ab"]
    for is_second, path in enumerate(paths):
        numbers = list(range(int(rows * shape.share_of_rows * (shape.share_of_second if is_second else 1))))
        rng.shuffle(numbers)
        if shape.nearly_sorted:
            numbers[:-100] = sorted(numbers[:-100], key=shape.key)

        def line(row: Row) -> str:
            cells: Iterable[str] = reversed(row) if shape.reordered and is_second else row
            return (";" if shape.european else ",").join([f'"{cell}"' for cell in cells] if shape.quoted else cells) + "\n"

        body = (line(make_row(shape, number, bool(is_second) and rng.random() < shape.changed)) for number in numbers)
        data = (line(header) + "".join(body)).encode()
        path.write_bytes(gzip.compress(data, 1) if path.suffix == ".gz" else data)
    return paths


def with_duckdb(paths: list[str], separator: str, out: str) -> Callable[[], object]:
    import duckdb

    a, b = (f"SELECT * FROM read_csv('{path}', all_varchar=true, header=true, delim='{separator}')" for path in paths)
    both = f"SELECT 1 AS side, * FROM ({a}) UNION ALL BY NAME SELECT -1 AS side, * FROM ({b})"
    lone = f"SELECT * EXCLUDE (side), sum(side) AS net FROM ({both}) GROUP BY ALL HAVING net <> 0"
    return lambda: duckdb.sql(f"COPY ({lone} ORDER BY id) TO '{out}'")


def with_polars(paths: list[str], separator: str, out: str) -> Callable[[], object]:
    import polars

    def run() -> None:
        a, b = (polars.read_csv(path, infer_schema=False, separator=separator) for path in paths)
        lone = [ours.join(theirs, on=a.columns, how="anti").select(a.columns) for ours, theirs in ((a, b), (b, a))]
        polars.concat(lone).sort("id").write_csv(out)

    return run


def with_coreutils(paths: list[str], _separator: str, out: str) -> Callable[[], object]:
    script = 'export LC_ALL=C; { echo header; comm -3 <(sort -S 1G "$1") <(sort -S 1G "$2"); } > "$3"'
    return lambda: subprocess.run(["bash", "-c", script, "-", *paths, out], check=True)


PEERS = {"duckdb": with_duckdb, "polars": with_polars, "coreutils": with_coreutils}


def measure(command: list[str], runs: int, out: Path, times_itself: bool) -> tuple[float, int, int]:
    """The best time, the peak memory in MiB, and the number of rows written."""
    seconds, peak = [], 0
    for _ in range(runs):
        out.unlink(missing_ok=True)
        started = time.perf_counter()
        # A process inherits its parent's peak memory, so `time` stands in between.
        done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True)
        seconds.append(float(done.stdout) if times_itself and done.stdout else time.perf_counter() - started)
        if not out.exists():
            sys.exit(f"{command[0]} failed: {done.stderr}")
        peak = max(peak, int(done.stderr.split()[-1]) // 1024)
    written = out.read_bytes()
    return min(seconds), peak, written.count(b"\n") - written.count(b"\nHigh Street") - 1


def race(shape: Shape, arguments: argparse.Namespace, folder: Path) -> float:
    paths = [str(path) for path in write_inputs(shape, arguments.rows, random.Random(arguments.seed), folder)]
    out = folder / "out.csv"
    command = [arguments.program, "compare", *paths, "--key", shape.key_columns, "-o", str(out), *shape.options]
    results = {"tieout": measure(command, arguments.runs, out, False)}
    for peer in PEERS:
        if shape.has_plain_lines and shutil.which("comm") if peer == "coreutils" else importlib.util.find_spec(peer):
            command = [sys.executable, __file__, "--as", peer, ";" if shape.european else ",", str(out), *paths]
            results[peer] = measure(command, arguments.runs, out, True)
    if len({rows for _, _, rows in results.values()}) > 1:
        sys.exit(f"{shape.name}: the answers differ: {results}")
    ratio = min((results[peer][0] for peer in PEERS if peer in results), default=float("nan")) / results["tieout"][0]
    figures = "  ".join(f"{name} {seconds:5.2f} s {peak:4} MiB" for name, (seconds, peak, _) in results.items())
    print(f"{shape.name:25}{ratio:5.1f}x  {figures}", flush=True)
    return ratio


def main() -> None:
    if sys.argv[1:2] == ["--as"]:
        peer, separator, out, *paths = sys.argv[2:]
        run = PEERS[peer](paths, separator, out)
        started = time.perf_counter()
        run()
        print(time.perf_counter() - started)
        return
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="the shapes that have this in their name")
    parser.add_argument("--keep", type=Path, help="leave each shape's inputs in a folder under this one")
    arguments = parser.parse_args()
    ratios = []
    for number, shape in enumerate(SHAPES):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["TIEOUT_HOME"] = scratch
            if arguments.only in shape.name:
                folder = (arguments.keep or Path(scratch)) / str(number)
                folder.mkdir(parents=True, exist_ok=True)
                ratios.append(race(shape, arguments, folder))
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.1f}x the fastest peer. Worst: {min(ratios):.1f}x.")


if __name__ == "__main__":
    main()
