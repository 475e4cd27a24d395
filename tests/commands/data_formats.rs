//! JSON, Parquet, sitemaps, and what is sent under a workbook's name.

use crate::folder::{Folder, fixture, fixture_path, lines, zipped};

/// Returns a text's rows, with `; ` between them.
#[track_caller]
fn rows(text: &str) -> String {
    Folder::with(&[("a", text)]).rows("a").join("; ")
}

#[track_caller]
fn columns(folder: &Folder, arguments: &str) -> String {
    let found = folder.json(&format!("inspect {arguments}"));
    let columns = found["columns"].as_array().unwrap().iter();
    Vec::from_iter(columns.map(|column| column["name"].as_str().unwrap())).join(" ")
}

fn with_fixture(name: &str) -> Folder {
    let folder = Folder::with(&[]);
    folder.write(
        "a",
        std::fs::read(fixture_path("formats").join(name)).unwrap(),
    );
    folder
}

#[test]
fn json_keeps_its_numbers_and_makes_columns_of_all_fields() {
    for name in ["documents.json", "documents.jsonl"] {
        let folder = with_fixture(name);
        assert_eq!(
            columns(&folder, "a"),
            "id title price stock seller.name seller.city tags withdrawn"
        );
        assert_eq!(
            folder.rows("a"),
            [
                r#"doc-1|Oak shelf|129.90|12|Orchard Books|Leiden|["wood","shop"]|"#,
                r#"doc-2|Stool "Lumière"|45.00|9007199254740993|Café Lumière||[]|"#,
                "doc-3|Counter, large|480.50||Harbour Fuel|||",
                "doc-4|Paper|0.10|0|Quill & Ink|Ghent||true",
            ]
        );
    }
}

#[test]
fn json_has_its_rows_in_any_envelope() {
    for (text, expected) in [
        (
            r#"[{"n":0.12345678901234567890123},{"n":1.5e3}]"#,
            "0.12345678901234567890123; 1500",
        ),
        (
            r#"{"took":3,"hits":{"hits":[{"id":"a"},{"id":"b"}]}}"#,
            "a; b",
        ),
        (r#"{"fields":["id"],"errors":[],"data":[{"id":"a"}]}"#, "a"),
        (r#"{"ids":["a","b"]}"#, "a; b"),
        ("{\n\"id\":\"a\"}\n{\n\"id\":\"b\"}", "a; b"),
        ("{\"id\":\"a\"}\r\n\r\n{\"id\":\"b\"}", "a; b"),
        ("[]", ""),
    ] {
        assert_eq!(rows(text), expected);
    }
    let folder = Folder::with(&[("a", r#"{"old":[{"id":"a"}],"new":[{"id":"b"}]}"#)]);
    folder.fails("inspect a", &["several arrays", "old", "new"]);
    assert_eq!(folder.rows("a --sheet new"), ["b"]);
}

#[test]
fn one_page_of_an_answer_is_a_concern() {
    for (field, expected) in [
        (r#""numFound":1"#, ""),
        (
            r#""numFound":1200"#,
            "incomplete: It has 1 of the 1,200 results that it says there are.",
        ),
        (
            r#""has_more":true"#,
            "incomplete: It says that more results follow.",
        ),
    ] {
        let text = format!(r#"{{{field},"docs":[{{"id":"a"}}]}}"#);
        assert_eq!(Folder::with(&[("a", &text)]).concerns("a"), expected);
    }
}

#[test]
fn late_fields_come_in_the_same_order_on_any_number_of_threads() {
    let document = |number| format!(r#"{{"id":{number},"f{}":"some text"}}"#, number / 9_000);
    let folder = Folder::with(&[("a", &(lines(0..45_000, document) + r#"{"last":{"one":1}}"#))]);
    for threads in [1, 2, 4] {
        let arguments = format!("a --threads {threads} --memory 8MiB");
        assert_eq!(columns(&folder, &arguments), "id f0 f1 f2 f3 f4 last.one");
        let rows = folder.rows(&arguments);
        assert_eq!(
            [&rows[9_000], &rows[45_000]],
            ["9000||some text||||", "||||||1"]
        );
    }
}

#[test]
fn a_damaged_document_is_an_error_with_its_line() {
    for text in [
        "{\"id\":1}\n\n{\"id\":\n{\"id\":3}",
        "{\"id\":1}\n\nError 502",
        "[{\"id\":1},\n\n{\"id\" 2}]",
    ] {
        Folder::with(&[("a", text)]).fails("inspect a", &["line 3"]);
    }
}

#[test]
fn a_line_above_the_documents_does_not_make_them_a_list() {
    for name in ["a.json", "a.jsonl"] {
        let folder = Folder::with(&[(name, "// exported today\n{\"id\":1}\n")]);
        folder.fails(
            &format!("inspect {name}"),
            &["line 1", "JSON cannot be read"],
        );
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |start: &str, end: &str| start.repeat(5_000) + "1" + &end.repeat(5_000);
    for text in [
        nested("{\"a\":", "}"),
        format!("{{\"id\":1}}\n{}", nested("{\"a\":", "}")),
        format!("<urlset>{}</urlset>", nested("<a>", "</a>")),
        nested("<table><tr><td>", "</table>"),
    ] {
        Folder::with(&[("a", &text)]).fails("inspect a", &["more than 100 levels deep"]);
    }
}

#[test]
fn a_list_that_only_looks_like_a_format_stays_a_list() {
    for text in [
        "{3F2504E0-4F89}\n{3F2504E0-4F8A}\n",
        "[draft] plan\n[final] plan\n",
        "[1]\n[2]\n",
        "<a@example.org>\n<b@example.org>\n",
        "<https://example.org/a>\n<https://example.org/b>\n",
        "01,Oak,Shelf,20260301,12,a/b\n02,Ash,Stool,20260302,3,e/f\n",
        ":20:a\n:21:b\n",
    ] {
        let folder = Folder::with(&[("a.txt", text)]);
        assert!(folder.json("inspect a.txt")["format"].is_null(), "{text}");
        assert_eq!(folder.rows("a.txt --header none").len(), 2, "{text}");
    }
    let folder = Folder::with(&[("a", "{\"id\":1}\n{\"id\":2}\n")]);
    assert_eq!(
        folder.rows("a --delimiter none"),
        ["{\"id\":1}", "{\"id\":2}"]
    );
    Folder::with(&[("a", "<?xml version='1.0'?><feed/>")]).fails("inspect a", &["is XML, but not"]);
}

#[test]
fn parquet_keeps_its_types_over_all_row_groups() {
    let folder = with_fixture("accounts.parquet");
    assert_eq!(
        columns(&folder, "a"),
        "account name balance opened changed rate active address.city address.zip tags"
    );
    assert_eq!(
        folder.rows("a"),
        [
            r#"1001|Orchard Books|1250.00|2024-02-29|2026-03-02 09:30:00|0.1|true|Leiden|02311|["shop","wood"]"#,
            "1002|Café Lumière|-86.40|1969-12-31|2026-03-09 23:59:59.25|2.5|false|Lille||[]",
            r#"1003|Harbour Fuel|12345678901234567.89|2026-03-16|2026-03-16|0.0000001|true|Cork|T12|["fuel"]"#,
            "1004|||||||||",
            r#"1005|Quill & Ink|0.05|2026-03-31|2026-03-31 12:00:00|100|true|Ghent|9000|["paper"]"#,
        ]
    );
}

fn index(paths: &[&str]) -> String {
    let entry = |path| format!("\n<sitemap><loc>https://a.example/{path}</loc></sitemap>");
    format!(
        "<sitemapindex>{}</sitemapindex>",
        String::from_iter(paths.iter().map(entry))
    )
}

const PART: &str = "<urlset><url><loc>https://a.example/1</loc></url></urlset>";

#[test]
fn a_sitemap_index_is_the_addresses_in_its_parts() {
    let path = fixture_path("formats/sitemap-index.xml");
    let found = Folder::with(&[]).rows(&shlex::try_quote(path.to_str().unwrap()).unwrap());
    let pages = ["", "café", "shelf?wood=oak&size=2", "stool"];
    assert_eq!(
        found,
        pages.map(|page| format!("https://shop.example/{page}"))
    );

    // The two indexes name each other, and one part twice.
    let folder = Folder::with(&[
        ("a.xml", &index(&["b.xml", "en/part.xml.gz"])),
        ("b.xml", &index(&["a.xml", "en/part.xml.gz", "plain.txt"])),
        ("en/part.xml", PART),
        ("plain.txt", "https://a.example/2\n"),
    ]);
    assert_eq!(
        folder.rows("a.xml"),
        ["https://a.example/1", "https://a.example/2"]
    );
}

#[test]
fn nothing_makes_a_sitemap_shorter() {
    let entity = "<!DOCTYPE urlset [<!ENTITY e 'x'>]><urlset><url><loc>&e;</loc></url></urlset>";
    for (paths, part, words) in [
        (
            &["part.xml", "lost.xml"][..],
            PART,
            "line 3: the part lost.xml is missing",
        ),
        (
            &["en/part.xml", "de/part.xml"],
            PART,
            "line 3: the part part.xml is missing",
        ),
        (&["part.xml?page=1", "part.xml?page=2"], PART, "line 3"),
        (&["../outside.xml"], PART, "the part outside.xml is missing"),
        (&["part.xml"], "", "cut short"),
        (
            &["part.xml"],
            "<html>Not found</html>",
            "neither XML nor a list",
        ),
        (&["part.xml"], "<urlset><url/></urlset>", "lacks an address"),
        (&["part.xml"], entity, "an entity that XML does not define"),
    ] {
        let files = [
            ("site/index.xml", &index(paths)[..]),
            ("site/part.xml", part),
            ("outside.xml", PART),
        ];
        Folder::with(&files).fails("inspect site/index.xml", &[words]);
    }
}

#[test]
fn a_web_page_is_read_without_its_title_and_total_in_its_own_notation() {
    let folder = with_fixture("web-page.xls");
    assert_eq!(
        folder.rows("a")[1..3],
        [
            "09.03.2026|Café Lumière|Catering|-86,40",
            "16.03.2026||Collected payments|730,50"
        ]
    );
    let found = folder.json("inspect a");
    assert_eq!(found["rows"], 4);
    assert_eq!(found["columns"][3]["sum"], "1882.10");
    assert_eq!(found["skipped"][1]["reason"], "a total");

    let page = fixture("formats/web-page.xls");
    folder.write("a", page.replace("1.882,10", "1.882,00"));
    assert!(folder.concerns("a").starts_with("total_mismatch"));
    folder.write("a", page.split("</body>").next().unwrap());
    assert!(folder.concerns("a").contains("may be cut short"));
    folder.write("a", page.replace("</table>", ""));
    assert_eq!(folder.rows("a").len(), 4);
    folder.write("a", "<html><p>Your session has ended</p></html>");
    folder.fails("inspect a", &["without a table"]);
}

#[test]
fn a_web_pages_cells_stay_in_their_columns() {
    for (body, expected) in [
        (
            "<tr><td rowspan=2>K1<td>a<td>1<tr><td>b<td>2",
            "K1|a|1; |b|2",
        ),
        ("<tr><td colspan=2>K1<td>1", "K1||1"),
        (
            "<tr><td>K1<td>a<br><b>b</b>c<script>1<2</script><td>1",
            "K1|a bc|1",
        ),
        (
            "<tr><td>K1<td><table><tr><td>a<tr><td>b</table><td>1",
            "K1|a b|1",
        ),
    ] {
        let table = format!("<table><tr><th>id<th>name<th>amount{body}</table>");
        assert_eq!(rows(&table), expected);
        assert_eq!(
            rows(&format!("<table><tr><td>Export<td>{table}</table>")),
            expected
        );
    }
}

#[test]
fn spreadsheet_ml_is_a_workbook() {
    let text = fixture("formats/spreadsheet-ml.xls");
    let folder = with_fixture("spreadsheet-ml.xls");
    assert_eq!(
        columns(&folder, "a"),
        "Date Counterparty Description Amount"
    );
    assert_eq!(
        folder.rows("a --sheet March")[1..3],
        [
            "2026-03-09|Café Lumière|Catering|-86.40",
            "2026-03-16||Collected payments|730.50"
        ]
    );
    folder.fails("inspect a --sheet April", &["March"]);
    assert!(
        rows(&text.replace(">1250.00<", ">12345678901234567890<"))
            .contains("|12345678901234567890;")
    );
    folder.write(
        "a",
        text.replace(
            "<Cell><Data ss:Type=\"String\">Shelving</Data>",
            "<Cell ss:Formula='=1'>",
        ),
    );
    folder.fails("inspect a", &["formula"]);
}

#[test]
fn a_workbook_is_read_whole_whatever_its_dimension_says() {
    let cell = |text| format!("<c t='inlineStr'><is><t>{text}</t></is></c>");
    let data = [["id", "name"], ["K1", "a"], ["K2", "b"]]
        .map(|row| format!("<row>{}</row>", row.map(cell).concat()));
    for range in ["A1", "A1:A2", "C5:D9", "B3:A1", "A1:XFD1048576", "none"] {
        let dimension = if range == "none" {
            String::new()
        } else {
            format!("<dimension ref='{range}'/>")
        };
        let sheet = format!(
            "<worksheet>{dimension}<sheetData>{}</sheetData></worksheet>",
            data.concat()
        );
        let relation = |kind, target| {
            let kind = format!(
                "http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
            );
            format!(
                "<Relationships><Relationship Id='r1' Type='{kind}' Target='{target}'/></Relationships>"
            )
        };
        let folder = Folder::with(&[]);
        folder.write("a.xlsx", zipped(&[
            ("_rels/.rels", &relation("officeDocument", "xl/workbook.xml")[..]),
            ("xl/workbook.xml", "<workbook xmlns:r='r'><sheets><sheet name='Data' r:id='r1'/></sheets></workbook>"),
            ("xl/_rels/workbook.xml.rels", &relation("worksheet", "worksheets/sheet1.xml")),
            ("xl/worksheets/sheet1.xml", &sheet),
        ]));
        assert_eq!(folder.rows("a.xlsx"), ["K1|a", "K2|b"], "{range}");
    }
}

#[test]
fn an_answer_is_judged_by_the_words_of_its_names() {
    for (fields, is_incomplete) in [
        (r#""@odata.nextLink":"u""#, true),
        (r#""paging":{"next":{"after":"3"}}"#, true),
        (r#""pageInfo":{"hasNextPage":true}"#, true),
        (r#""offset":"itr/7""#, true),
        (r#""total_orders":5"#, true),
        (r#""meta":{"pagination":{"total":5}}"#, true),
        (r#""timed_out":true"#, true),
        (r#""_shards":{"total":5,"failed":1}"#, true),
        (r#""_shards":{"total":5,"failed":0}"#, false),
        (r#""next":null,"next_cursor":"","offset":0"#, false),
        (r#""next_cursor":"c","has_more":false"#, false),
        (r#""total":120,"next_payment_date":"2026-04-01""#, false),
    ] {
        let text = format!(r#"{{{fields},"orders":[{{"id":"a"}}]}}"#);
        let concerns = Folder::with(&[("a", &text)]).concerns("a");
        assert_eq!(
            concerns.starts_with("incomplete"),
            is_incomplete,
            "{fields}"
        );
    }
}

#[test]
fn json_of_other_shapes_is_read_or_refused() {
    assert_eq!(
        rows("{\"id\":\"NaN\",\"n\":NaN}\n{\"id\":\"b\",\"n\":2}"),
        "NaN|; b|2"
    );
    let page = |id| format!("{{\"hits\":{{\"total\":2,\"hits\":[{{\"id\":\"{id}\"}}]}}}}\n");
    let folder = Folder::with(&[
        ("pages", &(page("a") + &page("b"))),
        ("keyed", r#"{"a":{"n":1},"b":{"n":2}}"#),
    ]);
    assert_eq!(folder.rows("pages --sheet hits.hits"), ["a", "b"]);
    assert_eq!(folder.concerns("pages --sheet hits.hits"), "");
    folder.fails("inspect keyed", &["object of objects"]);
}

#[test]
fn parquet_has_local_times_and_no_noise() {
    assert_eq!(
        with_fixture("zones.parquet").rows("a"),
        ["2026-07-01 00:00:00+02:00|2026-06-30 17:00:00-05:00|infinity|0.3"]
    );
}

#[test]
fn a_web_page_gives_what_it_shows_and_declares() {
    let page = "<table><tr><th rowspan=2>Date<th colspan=2>Amount<tr><th>Debit<th>Credit\
        <tr><td x:num=46082>01.03.2026<td><b style='display: none'>7</b>7.00<td x:num=1234.56>1,235\
        </table>";
    assert_eq!(rows(page), "01.03.2026|7.00|1234.56");
    assert_eq!(
        columns(&Folder::with(&[("a", page)]), "a"),
        "Date Amount Debit Amount Credit"
    );
}
