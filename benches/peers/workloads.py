"""What is timed: some inputs, tieout's command, and the nearest job that its peers can do."""

from dataclasses import dataclass

from inputs import Lists, Maker, Tables, account, balances, books, documents, parquet_tables, statements, two_systems, uuid

COMPARE = "compare {all} --key id"


@dataclass(frozen=True)
class Workload:
    name: str
    inputs: Maker = Tables()
    command: str = COMPARE
    job: str = "differ"
    out: str = "out.csv"
    # A command that comes before each run, and is not timed.
    before: str = ""
    # The peers get only this many of the files.
    peer_files: int = 5
    has_plain_lines: bool = True


WORKLOADS = [
    Workload("short keys"),
    Workload("UUID keys", Tables(key=uuid)),
    Workload("composite keys", Tables(key=lambda number: account(number // 28)), COMPARE + ",day"),
    Workload(
        "200-byte URIs", Tables(key=lambda n: f"https://example.org/{'section/' * 18}{uuid(n)}", share_of_rows=0.5)
    ),
    Workload("100 columns", Tables(more_columns=96, share_of_rows=0.1)),
    Workload("every field quoted", Tables(quoted=True)),
    Workload("line breaks in fields", Tables(text=lambda n: f'"Flat {n % 97}\nHigh Street"'), has_plain_lines=False),
    Workload("non-Latin text", Tables(key=lambda n: "счёт" + account(n), text=lambda n: f"東京支店 {n % 9973}")),
    Workload("European notation", Tables(european=True)),
    Workload("columns in another order", Tables(reordered=True), has_plain_lines=False),
    Workload("30% different", Tables(changed=0.3)),
    Workload("100% different", Tables(changed=1.0)),
    Workload("one giant key", Tables(key=lambda number: account(number * (number % 2)))),
    Workload("nearly sorted", Tables(nearly_sorted=True)),
    Workload("one side tiny", Tables(share_of_copies=0.001)),
    Workload("five sources", Tables(files=5), has_plain_lines=False),
    Workload("gzip", Tables(ending=".csv.gz"), has_plain_lines=False),
    Workload("Parquet", parquet_tables, has_plain_lines=False),
    Workload("JSON Lines", documents, "subtract {all} --key id", "subtract", "out.txt", has_plain_lines=False),
    Workload("--ignore-case", command=COMPARE + " --ignore-case"),
    Workload("--uri", Tables(key=lambda number: f"https://example.org/a/{number}"), COMPARE + " --uri"),
    Workload("--tolerance", command=COMPARE + " --tolerance amount=0.01", job="tolerate"),
    Workload(
        "--by-total",
        Tables(key=lambda n: account(n // 10), changed=0.002),
        COMPARE + " --sum amount --by-total",
        "totals",
    ),
    Workload("--all", command=COMPARE + " --all", job="all"),
    Workload("three steps", two_systems, "run job.toml", "prepare"),
    Workload("roll-forward", balances, COMPARE + " --roll-forward amount,amount,amount", "roll forward"),
    Workload("export .xlsx", job="workbook", out="out.xlsx"),
    Workload("export .html", Tables(changed=0.004), out="out.html"),
    Workload("export .txt", Lists(0.01, 1.01), "subtract {all}", "subtract", "out.txt"),
    Workload("pack", Lists(0, 0), "pack {0} --entity user", "unite", "out.dat", peer_files=1),
    Workload(
        "publish 1% more", Lists(1, 1.01), "pack {1} --entity user", "unite", "out/", "pack {0} --entity user -o out/"
    ),
    Workload(
        "batch lookup",
        Lists(0.5, 1.5),
        "lookup set.dat --from {1}",
        "look up",
        before="pack {0} --entity user -o set.dat",
    ),
    Workload("statements", statements, "statements {0}", "statements"),
    Workload("match", books, "match {all} --column reference=id", "match"),
]
