use serde_json::json;

use crate::folder::{Folder, lines};

#[test]
fn the_report_has_one_line_for_each_row_that_does_not_cancel() {
    let folder = Folder::pair(
        "id,status,qty\nb,x,1\na,x,1\nc,x,2\n",
        "qty,ID,status\n1,a,x\n3,c,y\n4,d,x\n",
    );
    let run = folder.run("compare a.csv b.csv --key id");
    let want = "status,source,line,id,status (source),qty,changed\nonly_left,1,2,b,x,1,\n\
        changed,1,4,c,x,2,\"status, qty\"\nchanged,2,3,c,y,3,\"status, qty\"\nonly_right,2,4,d,x,4,\n";
    assert_eq!((run.code, run.out.as_str()), (1, want));
    assert!(
        folder
            .run("compare a.csv b.csv --key id --all")
            .out
            .contains("equal,1,3,a,x,1,\nequal,2,2,a,x,1,\n")
    );
    assert_eq!(folder.run("compare a.csv a.csv").code, 0);
}

#[test]
fn what_remains_of_a_key_is_paired_most_alike_first() {
    let folder = Folder::pair(
        "id,payee,day,qty\nk,ant,1,5\nk,bee,2,6\nk,cat,3,7\n",
        "id,payee,day,qty\nk,aaa,2,6\nk,cat,3,7\nk,zed,1,5\n",
    );
    let out = folder.run("compare a.csv b.csv --key id").out;
    let rows: Vec<_> = out
        .lines()
        .skip(1)
        .map(|line| line.split_once(",k,").unwrap().1)
        .collect();
    assert_eq!(
        rows,
        [
            "ant,1,5,payee",
            "zed,1,5,payee",
            "bee,2,6,payee",
            "aaa,2,6,payee"
        ]
    );
}

#[test]
fn keys_of_several_parts_sort_part_by_part() {
    let folder = Folder::pair("x,y\na b,1\na,z\n,q\na,\n", "x,y\n");
    assert_eq!(
        folder.run("compare a.csv b.csv --key x,2 -o keys.txt").code,
        1
    );
    assert_eq!(folder.read("keys.txt"), "\tq\na\t\na\tz\na b\t1\n");
}

#[test]
fn blank_keys_cancel_only_against_identical_rows() {
    let folder = Folder::pair(
        "id,memo\n1,rent\n,fee\n,tax\n,tax\n",
        "id,memo\n1,rent\n ,tax\n,interest\n",
    );
    assert_eq!(folder.keys("--key id"), [1, 0, 0, 2, 1]);
}

#[test]
fn grouping_writes_every_row_of_files_of_different_kinds() {
    let folder = Folder::pair(
        "account,fund\n2,cash\n1,bonds\n",
        "account,traded\n2,40\n2,10\n",
    );
    let run = folder.run("compare a.csv b.csv --key account --group");
    let want = "status,source,line,account,fund,traded,changed\ngrouped,1,3,1,bonds,,\ngrouped,1,2,2,cash,,\ngrouped,2,3,2,,10,\ngrouped,2,2,2,,40,\n";
    assert_eq!((run.code, run.out.as_str()), (0, want));
}

#[test]
fn the_bytes_out_do_not_depend_on_budget_threads_or_order() {
    let row = |shift: usize| {
        move |n: usize| {
            format!(
                "{:05},{}.{}",
                n % 20_000,
                (n + shift * usize::from(n.is_multiple_of(7))) % 5,
                ["5", "50"][n % 2]
            )
        }
    };
    let folder = Folder::pair(
        &format!("id,amount\n{}", lines(0..90_000, row(0))),
        &format!("id,amount\n{}", lines(9..90_020, row(1))),
    );
    let without_lines = |options: &str| {
        let out = folder
            .run(&format!(
                "compare a.csv b.csv --key id --sum amount {options}"
            ))
            .out;
        out.lines()
            .map(|line| {
                line.split(',')
                    .enumerate()
                    .filter(|(at, _)| *at != 2)
                    .map(|(_, cell)| cell)
                    .collect()
            })
            .collect::<Vec<String>>()
    };
    let want = without_lines("--threads 1");
    assert!(want.len() > 10_000 && want == without_lines("--memory 4MiB --threads 2"));
    for name in ["a.csv", "b.csv"] {
        let text = folder.read(name);
        let mut rows: Vec<_> = text.lines().collect();
        rows[1..].sort();
        folder.write(name, rows.join("\n"));
    }
    assert!(want == without_lines("--threads 3"));
}

#[test]
fn a_users_text_stays_text_in_a_report() {
    let folder = Folder::pair(
        "id,=memo,amount\n1,=1+2,-5.00\n2,\"@x,y\",+3\n3,\x1b[2J,-\n",
        "id,=memo,amount\n",
    );
    folder.run("compare a.csv b.csv --key id -o out.csv");
    let want = "\u{feff}status,source,line,id,'=memo,amount,changed\nonly_left,1,2,1,'=1+2,-5.00,\nonly_left,1,3,2,\"'@x,y\",+3,\nonly_left,1,4,3,␛[2J,-,\n";
    assert_eq!(folder.read("out.csv"), want);
}

#[test]
fn bad_input_is_named_and_leaves_the_previous_output() {
    let folder = Folder::with(&[
        ("a.csv", "id,item\n1,tap\n"),
        ("out.csv", "before"),
        ("open.csv", "id,item\n1,tap\n2,\"valve\n3,x\n"),
    ]);
    folder.write("twice.csv", "id,item\n1,\"tap\n2,\"valve\"\n3,x\n");
    folder.write(
        "binary.csv",
        (0..=255).cycle().take(4000).collect::<Vec<u8>>(),
    );
    folder.fails("compare a.csv missing.csv -o out.csv", &["missing.csv"]);
    folder.fails(
        "compare a.csv binary.csv -o out.csv",
        &["binary.csv", "binary"],
    );
    folder.fails(
        "compare a.csv open.csv -o out.csv",
        &["open.csv, line 3", "quote"],
    );
    folder.fails(
        "compare a.csv twice.csv -o out.csv",
        &["twice.csv, line 2", "quote"],
    );
    folder.fails(
        "compare a.csv a.csv --key idd -o out.csv",
        &["a.csv", "idd", "id, item"],
    );
    folder.fails("compare a.csv a.csv --memory 1MiB -o out.csv", &["4MiB"]);
    folder.fails("compare a.csv a.csv -o out.doc", &["out.doc", ".csv"]);
    folder.fails(
        "compare a.csv a.csv -o ./a.csv",
        &["never replaces an input"],
    );
    assert_eq!(folder.read("out.csv"), "before");
}

#[test]
fn a_sum_comes_with_its_proof() {
    let folder = Folder::pair(
        "id,amount\n1,10.00\n1,0.10\n2,5\n",
        "id,amount\n1,10\n1,0.25\n3,1.00\n",
    );
    let summary = folder.json("compare a.csv b.csv --key id --sum amount");
    assert_eq!(
        json!([
            summary["sources"][0]["sum"],
            summary["difference"],
            summary["unexplained"]
        ]),
        json!(["15.10", "3.85", "0.00"])
    );
    assert!(
        folder
            .run("compare a.csv b.csv --key id --sum amount")
            .out
            .contains(
                "changed,1,3,1,0.10,amount,10.10,10.25,-0.15\nchanged,2,3,1,0.25,amount,,,\n"
            )
    );
}

#[test]
fn rows_that_differ_only_in_an_ignored_column_cancel() {
    let folder = Folder::pair(
        "id,v,at\na,1,x\nb,2,x\nc,3,x\nc,4,x\n",
        "id,v,at\na,1,y\nb,9,y\nc,4,y\nc,3,y\n",
    );
    assert_eq!(folder.keys("--key id --ignore at"), [2, 0, 1, 0, 0]);
}
