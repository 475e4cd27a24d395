//! Every format when it is packed, piped, encoded otherwise, misnamed or cut.

use std::fs;
use std::io::Write;

use flate2::write::GzEncoder;

use crate::folder::{Folder, fixture_path, zipped};

const FIXTURES: [&str; 12] = [
    "statement.camt053.xml",
    "statement.mt940",
    "interim.mt942",
    "statement.ofx",
    "statement-xml.ofx",
    "statement.bai2",
    "documents.json",
    "documents.jsonl",
    "accounts.parquet",
    "sitemap-pages.xml",
    "web-page.xls",
    "spreadsheet-ml.xls",
];

/// Returns a folder with a fixture, and that fixture's bytes and rows.
fn open(name: &str) -> (Folder, Vec<u8>, Vec<String>) {
    let bytes = fs::read(fixture_path("formats").join(name)).unwrap();
    let folder = Folder::with(&[]);
    folder.write(name, &bytes);
    let rows = folder.rows(name);
    (folder, bytes, rows)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_format_is_known_by_its_content_in_any_wrapping() {
    for name in FIXTURES {
        let (folder, bytes, rows) = open(name);
        let printed = folder.run(&format!("inspect {name} --rows")).out;
        let (start, end) = bytes.split_at(100);
        for (file, bytes) in [
            ("wrong.csv", bytes.clone()),
            ("a.gz", gzip(&bytes)),
            ("padded.gz", [gzip(start), gzip(end), vec![0; 512]].concat()),
            ("a.zst", zstd::encode_all(&bytes[..], 1).unwrap()),
            (
                "a.zip",
                zipped(&[("README.txt", &b"Hello"[..]), ("export/a", &bytes)]),
            ),
            ("gzip.zip", zipped(&[("a.gz", gzip(&bytes))])),
        ] {
            folder.write(file, &bytes);
            assert_eq!(folder.rows(file), rows, "{name} as {file}");
            assert_eq!(
                folder.run_with_input("inspect - --rows", &bytes).out,
                printed,
                "{name} piped as {file}"
            );
        }
    }
}

#[test]
fn a_format_of_text_may_have_any_encoding() {
    for name in FIXTURES {
        let (folder, bytes, rows) = open(name);
        let Ok(text) = String::from_utf8(bytes) else {
            continue;
        };
        let marked = format!("\u{feff}{text}");
        let legacy = text
            .replace("UTF-8", "windows-1252")
            .replace("utf-8", "windows-1252");
        for (file, bytes) in [
            ("marked", marked.clone().into_bytes()),
            (
                "little",
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            ),
            (
                "big",
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            ),
            (
                "legacy",
                encoding_rs::WINDOWS_1252.encode(&legacy).0.into_owned(),
            ),
        ] {
            folder.write(file, bytes);
            assert_eq!(folder.rows(file), rows, "{name} as {file}");
        }
    }
}

#[test]
fn a_cut_file_is_an_error_and_never_fewer_rows() {
    for name in FIXTURES {
        let (folder, bytes, rows) = open(name);
        // JSON Lines has no mark at its end, so it can be cut unseen after any document.
        let is_unseen =
            |end: usize| name.ends_with(".jsonl") && bytes[end - 1..=end].contains(&b'\n');
        let line_ends = (1..bytes.len()).filter(|end| bytes[end - 1] == b'\n');
        let ends = (10..bytes.len()).step_by(bytes.len() / 30).chain(line_ends);
        for end in ends.filter(|end| !is_unseen(*end)) {
            folder.write(name, &bytes[..end]);
            let run = folder.run(&format!("inspect {name} --rows"));
            if run.code == 0 {
                assert_eq!(run.out.lines().count(), rows.len(), "{name} cut at {end}");
                continue;
            }
            assert_eq!((run.code, &run.out[..]), (2, ""), "{name} cut at {end}");
            // Before its first row, a file may not even show which format it has.
            let has_line = run.err.contains(", line ") || name.ends_with(".parquet") || end < 250;
            assert!(has_line, "{name} cut at {end}: {}", run.err);
        }
        for packed in [
            gzip(&bytes),
            zstd::encode_all(&bytes[..], 1).unwrap(),
            zipped(&[("a", &bytes)]),
        ] {
            folder.write("packed", &packed[..packed.len() - 5]);
            folder.fails("inspect packed", &["packed"]);
        }
    }
}

#[test]
fn only_zeros_may_follow_gzip() {
    let folder = Folder::with(&[]);
    folder.write("a.gz", [&gzip(b"K1\nK2\n")[..], b"\0\0K3\n"].concat());
    folder.fails("inspect a.gz", &["a.gz"]);
}

#[test]
fn one_of_a_zips_tables_is_picked_by_name() {
    let folder = Folder::with(&[]);
    folder.write(
        "a.zip",
        zipped(&[("a.csv", "id,n\nK1,1\n"), ("b.csv", "id,n\nK2,2\n")]),
    );
    folder.fails("inspect a.zip", &["several files", "a.csv and b.csv"]);
    assert_eq!(folder.rows("a.zip --sheet b.csv"), ["K2|2"]);
}

#[test]
fn a_file_that_is_packed_beyond_reason_is_refused() {
    let folder = Folder::with(&[]);
    let pack = |times| (0..times).fold(b"K1\n".to_vec(), |bytes, _| zipped(&[("a", bytes)]));
    folder.write("a.zip", pack(4));
    assert_eq!(folder.rows("a.zip"), ["K1"]);
    folder.write("a.zip", pack(5));
    folder.fails("inspect a.zip", &["packed more than 4 times"]);

    // The size that a zip states for its file is at this offset of its directory's entry.
    let mut zip = pack(1);
    let size = zip
        .windows(4)
        .position(|bytes| bytes == b"PK\x01\x02")
        .unwrap()
        + 24;
    for (stated, words) in [(1u32 << 30, "over 500 times its size"), (2, "damaged")] {
        zip[size..size + 4].copy_from_slice(&stated.to_le_bytes());
        folder.write("a.zip", &zip);
        folder.fails("inspect a.zip", &[words]);
    }
}

#[test]
fn an_endless_line_is_refused_while_it_is_piped() {
    for (start, filling, words) in [
        ("K1\nK2\n", b'x', "line 3: this record is longer than 1 MiB"),
        (
            "{\"id\":\"",
            b'x',
            "line 1: this record is longer than 1 MiB",
        ),
        ("", 0, "text"),
    ] {
        let folder = Folder::with(&[]);
        let mut child = folder.command("inspect - --memory 8MiB").spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(start.as_bytes()).unwrap();
        let piece = vec![filling; 1 << 20];
        assert!((0..16).any(|_| stdin.write_all(&piece).is_err()));
        let error = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert!(error.contains(words), "{error}");
    }
}
