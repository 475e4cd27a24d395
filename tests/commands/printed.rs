//! Results as psql, mysql, sqlite and duckdb print them.

use crate::folder::{Folder, lines};
use crate::id_lists::packed;

const ONE_COLUMN: [&str; 9] = [
    " id \n----\n 17\n 18\n(2 rows)\n\n",
    "shop=# select id\nshop-# from users;\n id\r\n----\r\n 17\r\n 18\r\n(2 rows)\r\n\r\nTime: 0.3 ms\r\n",
    " id \n----\n 17\n(1 row)\n\n id \n----\n 18\n(1 row)\n",
    " 17\n 18\n\n",
    "+----+\n| id |\n+----+\n| 17 |\n| 18 |\n+----+\n2 rows in set (0.00 sec)\n\nmysql> \n",
    "+----+\n| id |\n+----+\n| 17 |\n+----+\n+----+\n| id |\n+----+\n| 18 |\n+----+\n",
    "┌────┐\n│ id │\n├────┤\n│ 17 │\n│ 18 │\n└────┘\n",
    "┌────────┐\n│   id   │\n│ int32  │\n├────────┤\n│     17 │\n│     18 │\n├────────┤\n\
     │ 2 rows │\n└────────┘\n",
    "id\n--\n17\n18\n",
];

const TWO_COLUMNS: [&str; 6] = [
    " name | id \n------+----\n two +| 17\n more | \n b    | 18\n(2 rows)\n",
    "╭──────┬────╮\n│ name │ id │\n╞══════╪════╡\n│ a    │ 17 │\n│ b    │ 18 │\n╰──────┴────╯\n",
    " name | id \n------+----\n a|b  | 17\n 東京 | 18\n(2 rows)\n",
    "+------+----+\n| name | id |\n+------+----+\n| a|b  | 17 |\n|      | 18 |\n+------+----+\n",
    "┌─────────┬───────┐\n│  name   │  id   │\n│ varchar │ int32 │\n├─────────┼───────┤\n\
     │ a       │    17 │\n│ b       │    18 │\n├─────────┴───────┤\n│ 2 rows  2 columns │\n\
     └─────────────────┘\n",
    "name  id\n----  --\na b   17\nc     18\n",
];

#[test]
fn a_print_reads_as_the_table_that_it_shows() {
    let folder = Folder::with(&[("index.txt", "17\n18\n19\n")]);
    for (prints, key) in [(&ONE_COLUMN[..], ""), (&TWO_COLUMNS[..], "--key id")] {
        for print in prints {
            folder.write("ids.txt", print);
            assert_eq!(
                packed(&folder, &format!("ids.txt {key}")),
                ["17", "18"],
                "{print}"
            );
            let run = folder.run(&format!("subtract index.txt ids.txt {key}"));
            assert_eq!(run.out, "19\n", "{print}{}", run.err);
        }
    }
    folder.write("ids.txt", ONE_COLUMN[0]);
    folder.write("keep.txt", "17\n");
    assert_eq!(folder.run("subtract ids.txt keep.txt --key id").out, "18\n");
    folder.write("ids.txt", "name|id\na|17\nb|18\n(2 rows)\n");
    assert_eq!(packed(&folder, "ids.txt --key name"), ["a", "b"]);
}

#[test]
fn an_empty_result_has_no_ids() {
    for print in ["Empty set (0.00 sec)\n", " id \n----\n(0 rows)\n"] {
        let folder = Folder::with(&[("ids.txt", print), ("keep.txt", "1\n")]);
        assert_eq!(
            folder.json("subtract ids.txt keep.txt")["sources"][0]["rows"],
            0
        );
    }
}

#[test]
fn a_print_that_lacks_rows_is_a_concern() {
    let long = lines(0..50_000, |n| format!(" {n}"));
    for print in [
        &format!(" id \n----\n{long}(50001 rows)\n"),
        "+----+\n| id |\n+----+\n| 17 |\n+----+\n2 rows in set (0.00 sec)\n",
        "+----+\n| id |\n+----+\n| 17 |\n",
        "┌────────────┐\n│     id     │\n│   int64    │\n├────────────┤\n│         17 │\n\
         │          · │\n├────────────┤\n│  90 rows   │\n│ (1 shown)  │\n└────────────┘\n",
    ] {
        let folder = Folder::with(&[("index.txt", "17\ngone\n"), ("ids.txt", print)]);
        assert_eq!(
            folder.json("inspect ids.txt")["concerns"][0]["kind"],
            "incomplete"
        );
        folder.stops("subtract index.txt ids.txt", 3, &["ids.txt"]);
    }
}

#[test]
fn an_id_that_looks_like_a_border_or_a_count_stays_an_id() {
    for (text, ids) in [
        ("abc\n---\n(2 rows)\n", ["(2 rows)", "---", "abc"]),
        ("(a)\n-\n[b]\n", ["(a)", "-", "[b]"]),
        (
            "    id    \n----------\n ---\n (1 row)\n id2\n(3 rows)\n",
            ["(1 row)", "---", "id2"],
        ),
        (
            "+-----+\n| id  |\n+-----+\n| --- |\n| a|b |\n| -   |\n+-----+\n",
            ["-", "---", "a|b"],
        ),
    ] {
        assert_eq!(
            packed(&Folder::with(&[("ids.txt", text)]), "ids.txt"),
            ids,
            "{text}"
        );
    }
}
