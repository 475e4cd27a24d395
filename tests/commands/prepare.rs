//! Steps that prepare a source, and the filters of a command.

use serde_json::json;

use crate::folder::{Folder, fixture, lines};

/// Writes `j.toml`, in which `a.csv` has these steps. `rest` stands before the sources.
fn job(folder: &Folder, rest: &str, steps: &str, task: &str) {
    let second = if task.starts_with("[task.statements") {
        ""
    } else {
        "[[sources]]\npath = 'b.csv'\n"
    };
    let first = if second.is_empty() {
        "downloads"
    } else {
        "a.csv"
    };
    folder.write("j.toml", format!("version = 2\n{rest}\n[[sources]]\npath = '{first}'\nprepare = [{steps}]\n{second}{task}\n"));
}

fn compared(a: &str, steps: &str, b: &str) -> Folder {
    let folder = Folder::pair(a, b);
    job(&folder, "key = ['id']", steps, "[task.compare]");
    folder
}

#[track_caller]
fn gives(a: &str, steps: &str, b: &str) {
    let run = compared(a, steps, b).run("run j.toml");
    assert_eq!(run.code, 0, "{}{}", run.out, run.err);
}

fn frozen() -> Folder {
    let folder = Folder::with(&[]);
    for name in ["-v2.toml", "/core.csv", "/products.csv", "/report.csv"] {
        folder.write(
            &format!("prepared{name}"),
            fixture(&format!("frozen/prepared{name}")),
        );
    }
    folder
}

#[test]
fn the_frozen_job_takes_every_kind_of_step() {
    let summary = frozen().json("run prepared-v2.toml");
    assert_eq!(
        (&summary["keys"]["equal"], &summary["keys"]["changed"]),
        (&json!(2), &json!(1))
    );
    assert_eq!(
        (&summary["difference"], &summary["unexplained"]),
        (&json!("0.25"), &json!("0.00"))
    );
    let core = &summary["sources"][0];
    assert_eq!(
        (&core["rows"], &core["dropped_rows"], &core["dropped_sum"]),
        (&json!(3), &json!(2), &json!("14.99"))
    );
    assert_eq!(
        (
            &core["steps"][9]["missed_cells"],
            &core["steps"][9]["examples"]
        ),
        (&json!(1), &json!(["Q9"]))
    );
    assert!(summary["sources"][1].get("dropped_rows").is_none());
}

#[test]
fn a_report_lists_the_steps_and_their_table() {
    let folder = frozen();
    folder.run("run prepared-v2.toml -o r.html");
    let page = folder.read("r.html");
    for words in [
        "Multiply balance by 0.01",
        "It drops 1 row",
        "2 rows dropped, total 14.99",
        "Also read: products.csv",
    ] {
        assert!(page.contains(words), "{words}");
    }
    folder.fails(
        "run prepared-v2.toml -o prepared/products.csv",
        &["never replaces an input"],
    );
}

#[test]
fn a_signature_falls_when_the_table_of_codes_changes() {
    let folder = frozen();
    assert_eq!(folder.run("sign prepared-v2.toml --as preparer").code, 0);
    assert_eq!(
        folder.json("run prepared-v2.toml")["signatures"][0]["holds"],
        true
    );
    folder.write(
        "prepared/products.csv",
        "code,name\nS1,Savings\nC1,Current\nZ1,Other\n",
    );
    assert_eq!(
        folder.json("run prepared-v2.toml")["signatures"][0]["holds"],
        false
    );
}

#[test]
fn steps_read_amounts_and_dates_as_their_file_writes_them() {
    let times_100 = "{ multiply = { column = 'n', by = 100 } }";
    gives(
        "id;n\nK1;1.234,56\nK2;1.000\n",
        times_100,
        "id,n\nK1,123456\nK2,100000\n",
    );
    gives("id,n\nK1,(2.50)\nK2,\n", times_100, "id,n\nK1,-250\nK2,\n");
    let march = "{ keep_rows = { column = 'day', from = 2026-03-01, to = '2026-03-31' } }";
    gives(
        "id,day\nK1,28/02/2026\nK2,02/03/2026\nK3,03/04/2026\n",
        march,
        "id,day\nK2,2026-03-02\n",
    );
    gives(
        "id,day\nK1,2026-03-31 23:59\nK2,2026-04-01 00:00\n",
        march,
        "id,day\nK1,2026-03-31 23:59\n",
    );
    gives(
        "id,amount\nK1,5.00\nK2,0.00\n",
        "{ drop_rows = { column = 'amount', is = 0 } }",
        "id,amount\nK1,5\n",
    );
    gives(
        "id,s\nK1,open\nK2, Closed \n",
        "{ drop_rows = { column = 'S', is = 'closed' } }",
        "id,s\nK1,open\n",
    );
}

#[test]
fn a_row_far_down_settles_the_notation_for_the_steps() {
    let start = lines(0..30_000, |number| format!("K{number};1.000"));
    let b = lines(0..30_000, |number| format!("K{number},2000"));
    gives(
        &format!("id;n\n{start}L;0,50\n"),
        "{ multiply = { column = 'n', by = 2 } }",
        &format!("id,n\n{b}L,1\n"),
    );
}

#[test]
fn a_guess_is_a_question_and_a_bad_cell_an_error_with_its_line() {
    let double = "{ multiply = { column = 'n', by = 2 } }";
    compared("id;n\nK1;1.000\n", double, "id,n\n").fails("run j.toml", &["line 2", "--decimal"]);
    let a = "Balances\n\nid,n\nK1,1.50\nK2,2.50\nK3,soon\nK4,1.00\n";
    compared(a, double, "id,n\n").fails("run j.toml", &["a.csv, line 6", "\"soon\"", "step 1"]);
    gives(
        a,
        &format!("{{ drop_rows = {{ column = 'n', is = 'soon' }} }}, {double}"),
        "id,n\nK1,3\nK2,5\nK4,2\n",
    );
    let typo = "{ fill_down = { column = 'n' } }, { pad = { column = 'm', width = 2 } }";
    compared(a, typo, "id,n\n").fails("run j.toml", &["a.csv, step 2", "no column \"m\""]);
    compared(a, "{ extract = { column = 'n', pattern = '(' } }", "id,n\n")
        .fails("run j.toml", &["pattern cannot be read"]);
}

#[test]
fn a_table_that_gives_a_code_two_meanings_is_refused() {
    let folder = compared(
        "id,p\nK1,s1\n",
        "{ translate = { column = 'p', table = 't.csv' } }",
        "id,p\nK1,Savings\n",
    );
    folder.write("t.csv", "S1;Savings\nC1;Current\nS1;Savings\n");
    assert_eq!(folder.run("run j.toml").code, 0);
    folder.write("t.csv", "S1,Savings\nC1,Current\nS1,Shares\n");
    folder.fails("run j.toml", &["t.csv, line 3", "another meaning"]);
}

const STATEMENT: &str = "date,payee,amount,balance\n2026-02-27,Rent,-50.00,950.00\n2026-03-02,Fuel,-20.00,930.00\n\
    2026-03-30,Sales,70.00,1000.00\n2026-04-01,Print,-5.00,995.00\n";

#[test]
fn a_cut_off_moves_the_balances_and_another_filter_forgets_them() {
    let folder = Folder::pair(
        STATEMENT,
        "date,payee,amount\n2026-03-02,Fuel,-20.00\n2026-03-30,Sales,70.00\n2026-04-02,Tax,-1.00\n",
    );
    let summary = folder.json("match a.csv b.csv --from 2026-03-01 --to 2026-03-31");
    let bank = &summary["sources"][0];
    assert_eq!(
        (&bank["opening_balance"], &bank["closing_balance"]),
        (&json!("950.00"), &json!("1000.00"))
    );
    assert_eq!(
        (
            &bank["dropped_sum"],
            &summary["difference"],
            &summary["concerns"]
        ),
        (&json!("-55.00"), &json!("0.00"), &json!([]))
    );

    let found = folder.json("inspect a.csv --where payee!=Fuel");
    assert_eq!(
        (
            &found["rows"],
            &found["closing_balance"],
            &found["concerns"]
        ),
        (&json!(3), &json!(null), &json!([]))
    );
}

#[test]
fn a_filter_that_leaves_nothing_earns_no_all_clear() {
    let folder = Folder::pair(STATEMENT, STATEMENT);
    for task in ["compare", "match"] {
        let run = folder.run(&format!("{task} a.csv b.csv --where payee=Fule"));
        assert!(
            run.code == 1 && run.err.contains("drop every row"),
            "{}",
            run.err
        );
    }
}

#[test]
fn a_filter_hides_no_concern() {
    let folder = Folder::pair(&STATEMENT.replace("995.00", "990.00"), "");
    assert!(folder.json("inspect a.csv --to 2026-03-31")["concerns"][0]["kind"] == "balance_break");
}

#[test]
fn filters_on_the_command_line() {
    let folder = Folder::pair(
        "id,kind,day\nK1,a,2026-03-30\nK2,b,2026-03-31\nK3,,2026-04-01\n",
        "id,sort\nK1,a\nK2,b\n",
    );
    let ids = |options: &str| {
        Vec::from_iter(
            folder
                .rows(&format!("a.csv {options}"))
                .iter()
                .map(|row| row[..2].to_owned()),
        )
        .join(" ")
    };
    assert_eq!(ids("--where kind=A --where kind=b"), "K1 K2");
    assert_eq!(ids("--where kind!=a --where kind!="), "K2");
    assert_eq!(ids("--where kind!=a --to 2026-03-31"), "K2");
    assert_eq!(ids("--from 2026-03-31"), "K2 K3");
    assert_eq!(
        folder.keys("--key id --map kind=sort --where kind=a"),
        [1, 0, 0, 0, 0]
    );
    assert_eq!(
        folder.keys("--key id --map kind=sort --to 1:2026-03-31 --where 2:sort=b"),
        [1, 0, 0, 1, 0]
    );
    folder.fails(
        "compare a.csv b.csv --key id --to 2026-03-31",
        &["b.csv", "no column of dates", "--to 1:"],
    );
    folder.fails("compare a.csv b.csv --where kind", &["COL=VALUE"]);
    folder.fails("compare a.csv b.csv --where 3:kind=a", &["no source 3"]);
}

#[test]
fn a_worked_out_amount_is_the_one_that_is_matched() {
    let folder = Folder::pair(
        "date,payee,Amount,Fee\n2026-03-02,Fuel,100.00,3.00\n2026-03-03,Print,50.00,\n",
        "date,payee,amount\n2026-03-02,Fuel,97.00\n2026-03-03,Print,50.00\n",
    );
    job(
        &folder,
        "",
        "{ add = { plus = ['Amount'], minus = ['Fee'], into = 'paid' } }",
        "[task.match]",
    );
    assert_eq!(folder.run("run j.toml").code, 0);
}

#[test]
fn a_delete_list_is_written_as_the_index_spells_it() {
    let strip = r"{ replace = { column = 'path', pattern = '^\./', with = '' } }";
    for (index, key, steps, list) in [
        ("path\n./a\n./b\n./c\n", "key = ['path']", strip, "./c\n"),
        ("path\n./a\n./b\n./c\n", "", strip, "./c\n"),
        (
            "n,path\n1,./a\n2,./b\n3,./c\n4,c\n",
            "key = ['path']",
            strip,
            "./c\nc\n",
        ),
        (
            "n,url\n1,x/a\n2,x/b\n3,x/c\n",
            "key = ['path']",
            "{ extract = { column = 'url', after = '/', into = 'path' } }",
            "x/c\n",
        ),
        (
            "n,path\n1,./a\n2,./b\n3,./c\n",
            "key = ['path']",
            &format!("{strip}, {{ drop_rows = {{ column = 'path', is = 'c' }} }}"),
            "",
        ),
    ] {
        let folder = Folder::pair(index, "path\na\nb\n");
        job(&folder, key, steps, "[task.subtract]");
        let run = folder.run("run j.toml -o d.txt -o d.csv");
        assert_eq!(
            (run.code, folder.read("d.txt").as_str()),
            (0, list),
            "{index}: {}",
            run.err
        );
    }
}

#[test]
fn a_key_of_several_columns_is_listed_as_written_too() {
    let folder = Folder::pair("site,n\nx,1\nx,2\nx,3\n", "site,n\nx,01\nx,02\n");
    job(
        &folder,
        "key = ['site', 'n']",
        "{ pad = { column = 'n', width = 2 } }",
        "[task.subtract]",
    );
    folder.run("run j.toml -o d.txt");
    assert_eq!(folder.read("d.txt"), "x\t3\n");
}

#[test]
fn a_filter_on_what_still_exists_is_subject_to_the_guards() {
    let live = lines(0..500, |number| {
        format!("K{number},{}", ["live", "draft"][number % 2])
    });
    let folder = Folder::pair(&format!("id,state\n{live}"), &format!("id,state\n{live}"));
    folder.stops(
        "subtract a.csv b.csv --key id --where 2:state=live",
        3,
        &["50.0%", "a filter has dropped 250"],
    );
}

#[test]
fn a_folder_is_merged_before_its_steps() {
    let folder = Folder::with(&[("downloads/march.csv", STATEMENT)]);
    let steps = "{ drop_rows = { column = 'payee', is = 'Fuel' } }, { multiply = { column = 'amount', by = 100, into = 'cents' } }";
    job(&folder, "", steps, "[task.statements]");
    let summary = folder.json("run j.toml");
    assert_eq!(
        (
            &summary["rows"],
            &summary["dropped_rows"],
            &summary["concerns"]
        ),
        (&json!(3), &json!(1), &json!([]))
    );
    let rows = folder.run("run j.toml").out;
    assert!(
        rows.contains("balance,cents,file,line")
            && rows.contains("Sales,70.00,1000.00,7000,march.csv,4"),
        "{rows}"
    );
    assert!(!rows.contains("Fuel"));
}

#[test]
fn a_table_of_codes_may_be_saved_in_any_ordinary_way() {
    let step = "{ translate = { column = 'p', table = 'codes' } }";
    let folder = compared(
        "id,p\nK1,S1\nK2,C1\n",
        step,
        "id,p\nK1,Savings\nK2,Current\n",
    );
    for codes in [
        "S1,Savings\nC1,Current\n",
        "Product codes\nCode,Name\nS1,Savings\nC1,Current\n",
        ",,\n,Code,Name\n,S1,Savings\n,C1,Current\n",
        "S1\tSavings\tsince 2020\nC1\tCurrent\t\n",
        r#"{"S1":"Savings","L2":"Loan","C1":"Current"}"#,
        r#"[{"code":"S1","name":"Savings"},{"code":"C1","name":"Current"}]"#,
    ] {
        folder.write("codes", codes);
        let run = folder.run("run j.toml");
        assert_eq!(run.code, 0, "{codes}: {}", run.err);
    }
}

#[test]
fn the_amount_and_the_balances_follow_the_steps() {
    let cents = |column: &str, into: &str| {
        format!("{{ multiply = {{ column = '{column}', by = 0.01, into = '{into}' }} }}")
    };
    let split = "date,payee,Debit,Credit,Balance\n2026-03-02,Fuel,2000,,98000\n2026-03-03,Sales,,7000,105000\n2026-03-04,Tax,100,,104900\n";
    let directed = "date,payee,Betrag,Fee,S/H\n2026-03-02,Fuel,21.00,1.00,S\n2026-03-03,Sales,70.00,,H\n2026-03-04,Tax,1.00,,S\n";
    for (bank, steps, closing) in [
        (
            split,
            format!("{}, {}", cents("Debit", "out"), cents("Credit", "in")),
            json!("1049.00"),
        ),
        (
            split,
            format!("{}, {}", cents("Debit", "Debit"), cents("Credit", "Credit")),
            json!("1049.00"),
        ),
        (
            directed,
            "{ add = { plus = ['Betrag'], minus = ['Fee'], into = 'Netto' } }".into(),
            json!(null),
        ),
    ] {
        let folder = Folder::pair(
            bank,
            "date,payee,amount\n2026-03-02,Fuel,-20.00\n2026-03-03,Sales,70.00\n2026-03-04,Tax,-1.00\n",
        );
        job(&folder, "", &steps, "[task.match]");
        let read = &folder.json("run j.toml")["sources"][0];
        assert_eq!(
            (&read["sum"], &read["closing_balance"]),
            (&json!("49.00"), &closing),
            "{steps}"
        );
    }
}

#[test]
fn an_id_stays_if_a_dropped_row_or_a_never_delete_line_has_it() {
    let folder = Folder::pair(
        "url,doc,type\n/a,A,html\n/a.pdf,A,pdf\n/b,B,html\n/c,C,html\n/d,D,html\n",
        "url,type\n/d,html\n",
    );
    folder.write("never.txt", "C # legal hold\n");
    folder.run("subtract a.csv b.csv --key url --list doc --where type=html --never-delete never.txt -o d.txt");
    assert_eq!(folder.read("d.txt"), "B\n");
}

#[test]
fn a_cell_that_a_step_misses_in_what_still_exists_holds_the_list() {
    let folder = Folder::pair(
        "id\n109\n110\n111\n",
        "file\nf/109.pdf\nf/110.PDF\nf/111.pdf\n",
    );
    let step = r"{ extract = { column = 'file', pattern = '(\d+)\.pdf', into = 'id' } }";
    let sources =
        format!("[[sources]]\npath = 'a.csv'\n[[sources]]\npath = 'b.csv'\nprepare = [{step}]");
    folder.write(
        "j.toml",
        format!("version = 2\nkey = ['id']\n{sources}\n[task.subtract]\n"),
    );
    folder.stops(
        "run j.toml",
        3,
        &["step 1 of b.csv finds no match for 1 cell"],
    );
    folder.write("b.csv", "file\nf/109.pdf\nf/logo.png\nf/111.pdf\n");
    assert_eq!(folder.run("run j.toml").out, "id\n110\n");
}
