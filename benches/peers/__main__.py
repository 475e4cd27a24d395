"""Times tieout beside DuckDB, Polars and coreutils, on seeded inputs of many shapes.

    python3 benches/peers target/release/tieout [--rows N] [--seed N] [--runs N] [--only WORD]

All tools must report the same IDs. A peer that is not installed is left out; Polars needs XlsxWriter for workbooks.
Python's start and imports are not counted against a peer, while tieout is timed as a whole process.
"""

import argparse
import csv
import importlib.util
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import rivals
from workloads import WORKLOADS, Workload


def reported_ids(out: Path, separator: str, program: str) -> set[str]:
    if out.suffix in (".xlsx", ".html"):
        parts = zipfile.ZipFile(out) if out.suffix == ".xlsx" else None
        text = b"".join(map(parts.read, parts.namelist())) if parts else out.read_bytes()
        return set(re.findall(r">(AC\d{10})<", text.decode()))
    if out.suffix in (".dat", ""):
        listing = subprocess.run([program, "subtract", str(out), os.devnull, "--force"], capture_output=True, text=True)
        return set(listing.stdout.split())
    if out.suffix == ".txt":
        return set(out.read_text().split())
    with out.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file, delimiter=separator)
        # A lookup reports every ID, so only the deleted ones tell.
        return {row["id"].strip('\t"') for row in rows if row.get("answer", "true") in ("deleted", "true")}


def measure(command: list[str], runs: int, prepare: Callable[[], object], times_itself: bool) -> tuple[float, int]:
    """The best time, and the peak memory in MiB."""
    seconds, peak = [], 0
    for _ in range(runs):
        prepare()
        started = time.perf_counter()
        # A process inherits its parent's peak memory, so `time` stands in between.
        done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True)
        if done.returncode > (0 if times_itself else 1):
            sys.exit(f"{' '.join(command)} failed: {done.stderr}")
        seconds.append(float(done.stdout) if times_itself else time.perf_counter() - started)
        peak = max(peak, int(done.stderr.split()[-1]) // 1024)
    return min(seconds), peak


def can_do(peer: str, workload: Workload) -> bool:
    if peer == "coreutils":
        return workload.job in rivals.JOBS[peer] and workload.has_plain_lines and bool(shutil.which("comm"))
    modules = [peer] + ["xlsxwriter"] * (workload.job == "workbook")
    return workload.job in rivals.JOBS[peer] and all(map(importlib.util.find_spec, modules))


def race(workload: Workload, arguments: argparse.Namespace) -> float | None:
    """Runs in the current folder, and returns the fastest peer's time over tieout's."""
    paths = [str(path) for path in workload.inputs(arguments.rows, random.Random(arguments.seed), Path())]
    separator = ";" if getattr(workload.inputs, "european", False) else ","

    def tieout(words: str) -> list[str]:
        return [arguments.program, *words.format(*paths, all=" ".join(paths)).split()]

    def prepare() -> None:
        shutil.rmtree("out", ignore_errors=True)
        Path(workload.out).unlink(missing_ok=True)
        if workload.before:
            subprocess.run(tieout(workload.before), capture_output=True, check=True)

    results = {"tieout": measure(tieout(f"{workload.command} -o {workload.out}"), arguments.runs, prepare, False)}
    answer = reported_ids(Path(workload.out), ",", arguments.program)
    for peer in (peer for peer in rivals.JOBS if can_do(peer, workload)):
        out = Path("peer.xlsx" if workload.job == "workbook" else "peer.csv")
        command = [
            sys.executable,
            "-B",
            rivals.__file__,
            peer,
            workload.job,
            separator,
            str(out),
            *paths[: workload.peer_files],
        ]
        results[peer] = measure(command, arguments.runs, lambda: out.unlink(missing_ok=True), True)
        if not answer or answer != reported_ids(out, separator if peer == "coreutils" else ",", arguments.program):
            sys.exit(f"{workload.name}: {peer} has another answer")
    times = [seconds for seconds, _ in results.values()]
    ratio = min(times[1:]) / times[0] if times[1:] else None
    figures = "  ".join(f"{name} {seconds:5.2f} s {peak:4} MiB" for name, (seconds, peak) in results.items())
    print(f"{workload.name:25}{f'{ratio:.1f}x' if ratio else '':>6}  {figures}", flush=True)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="the workloads whose names match this pattern")
    parser.add_argument("--keep", type=os.path.abspath, help="leave each workload's files in a folder under this one")
    arguments = parser.parse_args()
    ratios = []
    for number, workload in enumerate(WORKLOADS):
        if re.search(arguments.only, workload.name):
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["TIEOUT_HOME"] = scratch
                folder = Path(arguments.keep or scratch) / str(number)
                folder.mkdir(parents=True, exist_ok=True)
                os.chdir(folder)
                ratios.append(race(workload, arguments))
    if known := [ratio for ratio in ratios if ratio]:
        print(f"Geometric mean: {statistics.geometric_mean(known):.1f}x the fastest peer. Worst: {min(known):.1f}x.")


main()
