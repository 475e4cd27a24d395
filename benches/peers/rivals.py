"""The jobs as a skilled user of each peer would do them: rivals.py PEER JOB SEPARATOR OUT FILE...

It prints the seconds taken, without Python's start and imports.
"""

import subprocess
import sys
import time
from collections.abc import Callable

JOBS = {
    "duckdb": {
        "differ",
        "tolerate",
        "totals",
        "all",
        "subtract",
        "unite",
        "look up",
        "statements",
        "match",
        "prepare",
        "roll forward",
    },
    "polars": {
        "differ",
        "tolerate",
        "totals",
        "all",
        "subtract",
        "unite",
        "look up",
        "statements",
        "match",
        "prepare",
        "roll forward",
        "workbook",
    },
    "coreutils": {"differ", "subtract", "unite"},
}


def with_duckdb(job: str, paths: list[str], separator: str, out: str) -> Callable[[], object]:
    import duckdb

    options = f"all_varchar=true, header=true, delim='{separator}'"
    if paths[0].endswith(".txt"):
        options = "header=false, auto_detect=false, columns={'id': 'VARCHAR'}"
    tables = [f"read_csv('{path + '/*.csv' * (job == 'statements')}', {options})" for path in paths]
    if paths[0].endswith(".jsonl"):
        tables = [f"read_ndjson('{path}', columns={{'id': 'VARCHAR'}})" for path in paths]
    if paths[0].endswith(".parquet"):
        tables = [f"read_parquet('{path}')" for path in paths]
    a, b = tables[0], tables[-1]
    united = " UNION ALL BY NAME ".join(f"SELECT {at} AS side, * FROM {table}" for at, table in enumerate(tables))
    differs = " OR ".join(f"a.{name} IS DISTINCT FROM b.{name}" for name in ("day", "name", "amount"))
    totals = "(SELECT id, sum(amount::DECIMAL(18, 2)) AS total FROM {} GROUP BY id)"
    copies = [f"count(*) FILTER (side = {at})" for at in range(len(paths))]
    uneven = (
        "sum(2 * side - 1) <> 0" if len(paths) == 2 else f"least({', '.join(copies)}) < greatest({', '.join(copies)})"
    )
    query = {
        "differ": f"SELECT * EXCLUDE (side), count(*) FROM ({united}) GROUP BY ALL HAVING {uneven} ORDER BY id",
        "tolerate": f"""SELECT *, abs(a.amount::DECIMAL(18, 2) - b.amount::DECIMAL(18, 2)) <= 0.01 AS tolerated
            FROM {a} a FULL JOIN {b} b USING (id) WHERE {differs} ORDER BY id""",
        "totals": f"""SELECT * FROM {totals.format(a)} a FULL JOIN {totals.format(b)} b USING (id)
            WHERE a.total IS DISTINCT FROM b.total ORDER BY id""",
        "all": f"SELECT *, {differs} AS differs FROM {a} a FULL JOIN {b} b USING (id) ORDER BY id",
        "prepare": f"""SELECT * FROM (
                SELECT BR || '-' || ACCT AS id, name, BAL_CENTS::BIGINT * 0.01 AS amount FROM {a} WHERE STAT <> 'X') a
            FULL JOIN {b} b USING (id)
            WHERE a.name IS DISTINCT FROM b.name OR a.amount IS DISTINCT FROM b.amount::DECIMAL(18, 2) ORDER BY id""",
        "roll forward": f"""SELECT id, o.total AS opening, m.total AS movements, c.total AS closing,
                coalesce(o.total, 0) + coalesce(m.total, 0) - coalesce(c.total, 0) AS difference
            FROM {totals.format(a)} o FULL JOIN {totals.format(tables[len(tables) // 2])} m USING (id)
            FULL JOIN {totals.format(b)} c USING (id) WHERE difference <> 0 ORDER BY id""",
        "subtract": f"SELECT DISTINCT id FROM {a} a ANTI JOIN {b} b USING (id) ORDER BY id",
        "unite": f"SELECT DISTINCT id FROM ({united}) ORDER BY id",
        "look up": f"SELECT id, id IN (FROM {a}) AS answer FROM {b}",
        "statements": f"SELECT DISTINCT * FROM {a} ORDER BY date",
        "match": f"SELECT * FROM {a} a FULL JOIN {b} b USING (id, amount) ORDER BY coalesce(a.date, b.date)",
    }[job]
    return lambda: duckdb.sql(f"COPY ({query}) TO '{out}'")


def with_polars(job: str, paths: list[str], separator: str, out: str) -> Callable[[], object]:
    import polars as pl

    def scan(path: str) -> pl.LazyFrame:
        if path.endswith(".txt"):
            return pl.scan_csv(path, has_header=False, schema={"id": pl.String})
        if path.endswith(".jsonl"):
            return pl.scan_ndjson(path, schema={"id": pl.String})
        if path.endswith(".parquet"):
            return pl.scan_parquet(path)
        return pl.scan_csv(path + "/*.csv" * (job == "statements"), infer_schema=False, separator=separator)

    def plan() -> pl.LazyFrame:
        tables = [scan(path) for path in paths]
        a, b, columns = tables[0], tables[-1], tables[0].collect_schema().names()
        amount, other = (pl.col(name).cast(pl.Decimal(18, 2)) for name in ("amount", "amount_right"))
        differs = pl.any_horizontal(
            pl.col(name).ne_missing(pl.col(name + "_right")) for name in ("day", "name", "amount")
        )
        joined = a.join(b, on="id", how="full", coalesce=True)
        match job:
            case "differ" | "workbook":
                pairs = [pair for table in tables[1:] for pair in ((a, table), (table, a))]
                return pl.concat(
                    ours.join(theirs, on=columns, how="anti").select(columns) for ours, theirs in pairs
                ).sort("id")
            case "tolerate":
                return joined.filter(differs).with_columns(tolerated=(amount - other).abs() <= 0.01).sort("id")
            case "totals":
                a, b = (table.group_by("id").agg(amount.sum()) for table in tables)
                return a.join(b, on="id", how="full", coalesce=True).filter(amount.ne_missing(other)).sort("id")
            case "all":
                return joined.with_columns(differs=differs).sort("id")
            case "prepare":
                a = a.filter(pl.col("STAT") != "X").select(
                    "name", id=pl.concat_str("BR", "ACCT", separator="-"), amount=pl.col("BAL_CENTS").cast(pl.Decimal(18, 2)) / 100
                )
                joined = a.join(b, on="id", how="full", coalesce=True)
                return joined.filter(amount.ne_missing(other) | pl.col("name").ne_missing(pl.col("name_right"))).sort("id")
            case "roll forward":
                opening, movements, closing = (
                    table.group_by("id").agg(amount.sum().alias(name))
                    for table, name in zip(tables, ("opening", "movements", "closing"))
                )
                joined = opening.join(movements, on="id", how="full", coalesce=True)
                joined = joined.join(closing, on="id", how="full", coalesce=True)
                before, moved, after = (pl.col(name).fill_null(0) for name in ("opening", "movements", "closing"))
                difference = before + moved - after
                return joined.with_columns(difference=difference).filter(pl.col("difference") != 0).sort("id")
            case "subtract":
                return a.join(b, on="id", how="anti").unique().sort("id")
            case "unite":
                return pl.concat(tables).unique().sort("id")
            case "look up":
                return b.join(a.with_columns(answer=True), on="id", how="left", maintain_order="left")
            case "statements":
                return a.unique().sort("date")
        return a.join(b, on=["id", "amount"], how="full", coalesce=True).sort(pl.coalesce("date", "date_right"))

    return lambda: plan().collect().write_excel(out) if job == "workbook" else plan().collect().write_csv(out)


def with_coreutils(job: str, paths: list[str], _separator: str, out: str) -> Callable[[], object]:
    script = {
        "differ": 'head -n 1 "$1"; comm -3 <(sort -S 1G "$1") <(sort -S 1G "$2")',
        "subtract": 'echo id; comm -23 <(sort -u -S 1G "$1") <(sort -u -S 1G "$2")',
        "unite": 'echo id; sort -u -S 1G "$@"',
    }[job]
    return lambda: subprocess.run(["bash", "-c", f'export LC_ALL=C; {{ {script}; }} > "$0"', out, *paths], check=True)


if __name__ == "__main__":
    peer, job, separator, out, *files = sys.argv[1:]
    run = {"duckdb": with_duckdb, "polars": with_polars, "coreutils": with_coreutils}[peer](job, files, separator, out)
    started = time.perf_counter()
    run()
    print(time.perf_counter() - started)
