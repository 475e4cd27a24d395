"""Seeded input files. Every table has a column `id`, by which the tools' answers are compared."""

import datetime
import gzip
import json
import os
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Maker = Callable[[int, random.Random, Path], list[Path]]


def account(number: int) -> str:
    return f"AC{number * 2654435761 % 2**32:010d}"


def uuid(number: int) -> str:
    digits = f"{number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def shuffled(count: float, rng: random.Random) -> list[int]:
    return rng.sample(range(int(count)), int(count))


def write(path: Path, lines: list[str]) -> Path:
    data = "".join(line + "\n" for line in lines).encode()
    path.write_bytes(gzip.compress(data, 1) if path.suffix == ".gz" else data)
    return path


@dataclass(frozen=True)
class Tables:
    """A table, and copies of it in other orders with some amounts changed."""

    key: Callable[[int], str] = account
    text: Callable[[int], str] = lambda number: f"Customer {number % 9973}"
    files: int = 2
    more_columns: int = 0
    changed: float = 0.01
    share_of_rows: float = 1.0
    share_of_copies: float = 1.0
    quoted: bool = False
    european: bool = False
    reordered: bool = False
    nearly_sorted: bool = False
    ending: str = ".csv"

    def row(self, number: int, is_changed: bool) -> list[str]:
        amount = f"{number - 5000}.{(number + is_changed) % 100:02d}"
        row = [self.key(number), f"2026-02-{number % 28 + 1:02d}", self.text(number)]
        row.append(amount.replace(".", ",") if self.european else amount)
        return row + [str((number + column) % 1000) for column in range(self.more_columns)]

    def line(self, row: list[str], is_copy: bool) -> str:
        cells = row[::-1] if self.reordered and is_copy else row
        return (";" if self.european else ",").join([f'"{cell}"' for cell in cells] if self.quoted else cells)

    def __call__(self, rows: int, rng: random.Random, folder: Path) -> list[Path]:
        header = ["id", "day", "name", "amount"] + [f"field{column}" for column in range(self.more_columns)]
        paths = []
        for name in "abcde"[: self.files]:
            is_copy = name != "a"
            numbers = shuffled(rows * self.share_of_rows * (self.share_of_copies if is_copy else 1), rng)
            if self.nearly_sorted:
                numbers[:-100] = sorted(numbers[:-100], key=self.key)
            body = (self.row(number, is_copy and rng.random() < self.changed) for number in numbers)
            paths.append(write(folder / (name + self.ending), [self.line(row, is_copy) for row in (header, *body)]))
        return paths


@dataclass(frozen=True)
class Lists:
    """A list of UUIDs, and a second one that starts and ends at these shares of the first."""

    start: float
    end: float

    def __call__(self, rows: int, rng: random.Random, folder: Path) -> list[Path]:
        second = [int(rows * self.start) + number for number in shuffled(rows * (self.end - self.start), rng)]
        lists = {"a.txt": shuffled(rows, rng), "b.txt": second}
        return [write(folder / name, [uuid(number) for number in numbers]) for name, numbers in lists.items()]


def documents(rows: int, rng: random.Random, folder: Path) -> list[Path]:
    """A search index and what still exists, as JSON Lines of twice as many documents as other inputs have rows."""

    def document(number: int) -> str:
        source = {
            "url": f"https://example.org/docs/{number % 997}/{account(number)}",
            "title": f"Customer {number % 9973} and the \"{number % 89}\" plan",
            "updated": f"2026-02-{number % 28 + 1:02d}T10:00:00Z",
            "tags": ["manual", f"v{number % 7}"],
        }
        return json.dumps({"id": uuid(number), "score": number % 1000 / 8, "source": source}, separators=(",", ":"))

    index = shuffled(2 * rows, rng)
    live = [number for number in shuffled(2 * rows, rng) if number % 100]
    return [write(folder / name, list(map(document, numbers))) for name, numbers in (("a.jsonl", index), ("b.jsonl", live))]


def parquet_tables(rows: int, rng: random.Random, folder: Path) -> list[Path]:
    """The usual tables, with their days and amounts typed."""
    import polars as pl

    paths = []
    for path in Tables()(rows, rng, folder):
        paths.append(path.with_suffix(".parquet"))
        pl.read_csv(path, schema_overrides={"day": pl.Date, "amount": pl.Decimal(18, 2)}).write_parquet(paths[-1])
    return paths


def entry(number: int, rows: int, days_late: int = 0) -> str:
    day = datetime.date(2025, 1, 1) + datetime.timedelta(days=number * 360 // rows + days_late)
    return f"{account(number)},{day},Customer {number % 9973},{number * 7919 % 500_000 - 200_000}.{number % 100:02d}"


def statements(rows: int, _rng: random.Random, folder: Path) -> list[Path]:
    """A statement for every ten days, which also repeats the next five."""
    (folder / "statements").mkdir(exist_ok=True)
    for first in range(0, 360, 10):
        numbers = range(-(-first * rows // 360), min(-(-(first + 15) * rows // 360), rows))
        path = write(
            folder / "statements" / f"{first:03}.csv", ["id,date,name,amount", *(entry(n, rows) for n in numbers)]
        )
        os.utime(path, (1_780_000_000 + 1000 * first,) * 2)
    return [folder / "statements"]


def books(rows: int, rng: random.Random, folder: Path) -> list[Path]:
    """A bank and a ledger that each lack 1% of the entries."""
    sides = {"bank.csv": 1, "ledger.csv": 0}
    lines = {name: [entry(n, rows, late) for n in range(rows) if rng.random() > 0.01] for name, late in sides.items()}
    return [write(folder / name, ["id,date,name,amount", *body]) for name, body in lines.items()]


TWO_SYSTEMS_JOB = """version = 2
key = ["id"]
[[sources]]
path = "core.csv"
prepare = [
  { drop_rows = { column = "STAT", is = ["X"] } },
  { join = { columns = ["BR", "ACCT"], with = "-", into = "id" } },
  { multiply = { column = "BAL_CENTS", by = "0.01", into = "amount" } },
]
[[sources]]
path = "report.csv"
[task.compare]
"""


def two_systems(rows: int, rng: random.Random, folder: Path) -> list[Path]:
    """Five times as many accounts as other inputs have rows. One system splits their numbers and keeps cents."""
    core, report = ["BR,ACCT,name,STAT,BAL_CENTS"], []
    for number in shuffled(5 * rows, rng):
        branch, name, cents = 100 + number % 400, f"Customer {number % 9973}", rng.randrange(-50_000, 5_000_000)
        is_closed = rng.random() < 0.05
        core.append(f"{branch},{account(number)},{name},{'X' if is_closed else 'A'},{cents}")
        if not is_closed:
            report.append(f"{branch}-{account(number)},{name},{(cents + (rng.random() < 0.01)) / 100:.2f}")
    rng.shuffle(report)
    (folder / "job.toml").write_text(TWO_SYSTEMS_JOB)
    return [write(folder / "core.csv", core), write(folder / "report.csv", ["id,name,amount", *report])]


def balances(rows: int, rng: random.Random, folder: Path) -> list[Path]:
    """Opening balances, ten times as many movements as other inputs have rows, and closing balances with 0.1% wrong."""
    ids = [account(number) for number in shuffled(max(rows // 5, 1), rng)]
    cents = {name: rng.randrange(5_000_000) for name in ids}

    def write_balances(file: str) -> Path:
        return write(folder / file, ["id,amount", *(f"{name},{cents[name] / 100:.2f}" for name in ids)])

    opening = write_balances("opening.csv")
    with (folder / "movements.csv").open("w") as movements:
        movements.write("reference,id,day,amount\n")
        for number in range(10 * rows):
            name, moved = rng.choice(ids), rng.randrange(-250_000, 250_000)
            cents[name] += moved
            movements.write(f"T{number},{name},2026-02-{number % 28 + 1:02d},{moved / 100:.2f}\n")
    for name in ids[::1000]:
        cents[name] += rng.randrange(1, 10_000)
    rng.shuffle(ids)
    return [opening, folder / "movements.csv", write_balances("closing.csv")]
