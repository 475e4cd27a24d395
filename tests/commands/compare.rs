//! Comparing files by key: the report, the summary and the exit code.

use crate::folder::{Folder, lines};

/// Compares `a.csv` with `b.csv`, and returns the counts that are not zero: `2 equal, 1 changed`.
pub fn verdicts(folder: &Folder, options: &str) -> String {
    let statuses = ["equal", "tolerated", "changed", "only left", "only right"];
    let mut parts = Vec::new();
    for (keys, status) in folder.keys(options).into_iter().zip(statuses) {
        if keys > 0 {
            parts.push(format!("{keys} {status}"));
        }
    }
    parts.join(", ")
}

#[test]
fn the_report_has_one_line_for_each_row_that_does_not_cancel() {
    let folder = Folder::pair(
        "id,status,qty\nb,x,1\na,x,1\nc,x,2\n",
        "qty,ID,status\n1,a,x\n3,c,y\n4,d,x\n",
    );
    let run = folder.run("compare a.csv b.csv --key id");
    assert_eq!(run.code, 1);
    assert_eq!(
        run.out,
        "status,source,line,id,status (source),qty,changed\n\
         only_left,1,2,b,x,1,\n\
         changed,1,4,c,x,2,\"status, qty\"\n\
         changed,2,3,c,y,3,\"status, qty\"\n\
         only_right,2,4,d,x,4,\n"
    );

    let with_equal_rows = folder.run("compare a.csv b.csv --key id --all").out;
    assert!(with_equal_rows.contains("equal,1,3,a,x,1,\nequal,2,2,a,x,1,\n"));
    assert_eq!(folder.run("compare a.csv a.csv").code, 0);
}

#[test]
fn what_remains_of_a_key_is_paired_most_alike_first() {
    let folder = Folder::pair(
        "id,payee,day,qty\nk,ant,1,5\nk,bee,2,6\nk,cat,3,7\n",
        "id,payee,day,qty\nk,aaa,2,6\nk,cat,3,7\nk,zed,1,5\n",
    );
    assert_eq!(
        folder.run("compare a.csv b.csv --key id").out,
        "status,source,line,id,payee,day,qty,changed\n\
         changed,1,2,k,ant,1,5,payee\n\
         changed,2,4,k,zed,1,5,payee\n\
         changed,1,3,k,bee,2,6,payee\n\
         changed,2,2,k,aaa,2,6,payee\n"
    );
}

#[test]
fn keys_of_several_parts_sort_part_by_part() {
    let folder = Folder::pair("x,y\na b,1\na,z\n,q\na,\n", "x,y\n");
    let run = folder.run("compare a.csv b.csv --key x,2 -o keys.txt");
    assert_eq!(run.code, 1);
    assert_eq!(folder.read("keys.txt"), "\tq\na\t\na\tz\na b\t1\n");
}

#[test]
fn blank_keys_cancel_only_against_identical_rows() {
    let folder = Folder::pair(
        "id,memo\n1,rent\n,fee\n,tax\n,tax\n",
        "id,memo\n1,rent\n ,tax\n,interest\n",
    );
    assert_eq!(
        verdicts(&folder, "--key id"),
        "1 equal, 2 only left, 1 only right"
    );
}

#[test]
fn grouping_writes_every_row_of_files_of_different_kinds() {
    let folder = Folder::pair(
        "account,fund\n2,cash\n1,bonds\n",
        "account,traded\n2,40\n2,10\n",
    );
    let run = folder.run("compare a.csv b.csv --key account --group");
    assert_eq!(run.code, 0);
    assert_eq!(
        run.out,
        "status,source,line,account,fund,traded,changed\n\
         grouped,1,3,1,bonds,,\n\
         grouped,1,2,2,cash,,\n\
         grouped,2,3,2,,10,\n\
         grouped,2,2,2,,40,\n"
    );
}

/// Returns a row of a file in which each of 20,000 keys has several rows, far apart, and the same
/// amount has two spellings.
fn posting(number: usize, whole_units: usize) -> String {
    let id = number % 20_000;
    let decimals = if number.is_multiple_of(2) { "5" } else { "50" };
    format!("{id:05},{}.{decimals}", whole_units % 5)
}

/// Returns the rows of a report without their line numbers, which move when a file is sorted.
fn report_without_line_numbers(folder: &Folder, options: &str) -> Vec<String> {
    const LINE_COLUMN: usize = 2;
    let run = folder.run(&format!(
        "compare a.csv b.csv --key id --sum amount {options}"
    ));
    let mut rows = Vec::new();
    for row in run.out.lines() {
        let mut cells: Vec<&str> = row.split(',').collect();
        cells.remove(LINE_COLUMN);
        rows.push(cells.join(","));
    }
    rows
}

fn sort_rows_below_header(folder: &Folder, name: &str) {
    let text = folder.read(name);
    let mut rows: Vec<&str> = text.lines().collect();
    rows[1..].sort();
    folder.write(name, rows.join("\n"));
}

#[test]
fn the_bytes_out_do_not_depend_on_budget_threads_or_order() {
    let original = lines(0..90_000, |number| posting(number, number));
    let every_seventh_changed = lines(9..90_020, |number| {
        let change = usize::from(number.is_multiple_of(7));
        posting(number, number + change)
    });
    let folder = Folder::pair(
        &format!("id,amount\n{original}"),
        &format!("id,amount\n{every_seventh_changed}"),
    );
    let expected = report_without_line_numbers(&folder, "--threads 1");
    assert!(expected.len() > 10_000);
    // `assert_eq!` would print both reports whole.
    assert!(expected == report_without_line_numbers(&folder, "--memory 4MiB --threads 2"));

    sort_rows_below_header(&folder, "a.csv");
    sort_rows_below_header(&folder, "b.csv");
    assert!(expected == report_without_line_numbers(&folder, "--threads 3"));
}

#[test]
fn a_users_text_stays_text_in_a_report() {
    let folder = Folder::pair(
        "id,=memo,amount\n1,=1+2,-5.00\n2,\"@x,y\",+3\n3,\x1b[2J,-\n",
        "id,=memo,amount\n",
    );
    folder.run("compare a.csv b.csv --key id -o out.csv");
    assert_eq!(
        folder.read("out.csv"),
        "\u{feff}status,source,line,id,'=memo,amount,changed\n\
         only_left,1,2,1,'=1+2,-5.00,\n\
         only_left,1,3,2,\"'@x,y\",+3,\n\
         only_left,1,4,3,␛[2J,-,\n"
    );
}

#[test]
fn bad_input_is_named_and_leaves_the_previous_output() {
    let folder = Folder::with(&[
        ("a.csv", "id,item\n1,tap\n"),
        ("out.csv", "before"),
        ("open.csv", "id,item\n1,tap\n2,\"valve\n3,x\n"),
        ("twice.csv", "id,item\n1,\"tap\n2,\"valve\"\n3,x\n"),
    ]);
    let every_byte: Vec<u8> = (0..=255).cycle().take(4000).collect();
    folder.write("binary.csv", every_byte);

    let fails = |arguments: &str, words: &[&str]| {
        folder.fails(&format!("compare a.csv {arguments}"), words);
    };
    fails("missing.csv -o out.csv", &["missing.csv"]);
    fails("binary.csv -o out.csv", &["binary.csv", "binary"]);
    fails("open.csv -o out.csv", &["open.csv, line 3", "quote"]);
    fails("twice.csv -o out.csv", &["twice.csv, line 2", "quote"]);
    fails("a.csv --key idd -o out.csv", &["a.csv", "idd", "id, item"]);
    fails("a.csv --memory 1MiB -o out.csv", &["4MiB"]);
    fails("a.csv -o out.doc", &["out.doc", ".csv"]);
    fails("a.csv -o ./a.csv", &["never replaces an input"]);
    assert_eq!(folder.read("out.csv"), "before");
}

#[test]
fn a_sum_comes_with_its_proof() {
    let folder = Folder::pair(
        "id,amount\n1,10.00\n1,0.10\n2,5\n",
        "id,amount\n1,10\n1,0.25\n3,1.00\n",
    );
    let command = "compare a.csv b.csv --key id --sum amount";
    let summary = folder.json(command);
    assert_eq!(summary["sources"][0]["sum"], "15.10");
    assert_eq!(summary["difference"], "3.85");
    assert_eq!(summary["unexplained"], "0.00");

    let totals_on_first_row_only = "changed,1,3,1,0.10,amount,10.10,10.25,-0.15\n\
                                    changed,2,3,1,0.25,amount,,,\n";
    assert!(folder.run(command).out.contains(totals_on_first_row_only));
}

#[test]
fn rows_that_differ_only_in_an_ignored_column_cancel() {
    let folder = Folder::pair(
        "id,v,at\na,1,x\nb,2,x\nc,3,x\nc,4,x\n",
        "id,v,at\na,1,y\nb,9,y\nc,4,y\nc,3,y\n",
    );
    assert_eq!(
        verdicts(&folder, "--key id --ignore at"),
        "2 equal, 1 changed"
    );
}

#[test]
fn of_rows_that_are_equal_as_compared_the_one_without_a_true_partner_is_reported() {
    let first = "acct,memo,amount\nCLR,Acme,100.00\nCLR,Zenith,100.00\n";
    for (kept, reported) in [("Zenith", "Acme"), ("Acme", "Zenith")] {
        for second in [
            format!("acct,memo,amount\nCLR,{kept},100.00\n"),
            format!("amount,memo,acct\n100.0,{kept},CLR\n"),
            format!("acct,memo,amount\n\"CLR\",\"{kept}\",\"100.00\"\n"),
        ] {
            for option in ["--sum amount --by-total", "--ignore memo"] {
                let command = format!("compare a.csv b.csv --key acct {option} -o out.csv");
                let folder = Folder::pair(first, &second);
                folder.run(&command);
                let out = folder.read("out.csv");
                assert!(
                    out.contains(reported) && !out.contains(kept),
                    "{option}: {out}"
                );
            }
        }
    }
}

#[test]
fn a_large_key_whose_rows_are_all_within_tolerance_is_tolerated() {
    let table = |rows: String| format!("k,amount,ref\n{rows}");
    let first = table(lines(0..300, |row| format!("CLR,{}.00,r{row}", row + 1)));
    let second = |start| table(lines(start..300, |row| format!("CLR,{row}.99,r{row}")));
    let command = "compare a.csv b.csv --key k --tolerance amount=0.02";
    let summary = Folder::pair(&first, &second(0)).json(command);
    assert_eq!(summary["keys"]["tolerated"], 1, "{summary}");

    // A missing row is the only one that is not tolerated.
    let folder = Folder::pair(&first, &second(1));
    folder.run(&format!("{command} -o out.csv"));
    let out = folder.read("out.csv");
    let others: Vec<_> = out
        .lines()
        .skip(1)
        .filter(|line| !line.starts_with("tolerated"))
        .collect();
    assert!(
        matches!(others[..], [only] if only.starts_with("only_left,1,2,")),
        "{others:?}"
    );
}
