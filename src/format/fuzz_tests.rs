//! A damaged file of any format gives sound rows or an error, and never a panic.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;

use super::{Choices, DeclaredLayout, Input, Records, open};
use crate::budget::MIB;
use crate::error::Error;
use crate::fuzzing::fuzz;
use crate::workers::WorkerPool;

fn fixture(name: &str) -> Vec<u8> {
    fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("fixtures/formats")
            .join(name),
    )
    .unwrap()
}

fn check_fixtures(names: &[&str]) {
    check(&Vec::from_iter(names.iter().map(|name| fixture(name))));
}

fn check(samples: &[Vec<u8>]) {
    let folder = tempfile::tempdir().unwrap();
    // A sitemap index looks for its parts.
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/formats")).unwrap()
    {
        let entry = entry.unwrap();
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    let path = folder.path().join("damaged");
    let pool = WorkerPool::for_test(4 * MIB, 1);
    let is_read = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let contents = match open(
            &Input::open(&path, &pool).unwrap(),
            &Choices::default(),
            &pool,
        ) {
            Ok(contents) => contents,
            Err(error @ (Error::Panic(_) | Error::Cancelled)) => panic!("{error}"),
            Err(_) => return false,
        };
        let Records::Typed(rows) = contents.records else {
            return true;
        };
        let each_row = rows.each_row(&pool, |row| {
            if let DeclaredLayout::Fields(names) = &contents.layout {
                assert!(row.cells.count() <= names.len());
            }
            for column in 0..row.cells.count() {
                assert!(str::from_utf8(row.cells.raw(column)).is_ok());
            }
            Ok(())
        });
        each_row.is_ok()
    };
    let samples: Vec<&[u8]> = samples.iter().map(Vec::as_slice).collect();
    assert!(samples.iter().all(|sample| is_read(sample)));
    fuzz(&samples, 200, |bytes| {
        is_read(bytes);
    });
}

#[test]
fn damaged_camt() {
    check_fixtures(&["statement.camt053.xml"]);
}

#[test]
fn damaged_mt940() {
    check_fixtures(&["statement.mt940", "interim.mt942"]);
}

#[test]
fn damaged_ofx() {
    check_fixtures(&["statement.ofx", "statement-xml.ofx"]);
}

#[test]
fn damaged_bai2() {
    check_fixtures(&["statement.bai2"]);
}

#[test]
fn damaged_json() {
    check_fixtures(&["documents.json", "documents.jsonl"]);
}

#[test]
fn damaged_parquet() {
    check_fixtures(&["accounts.parquet"]);
}

#[test]
fn damaged_sitemap() {
    check_fixtures(&["sitemap-index.xml"]);
}

#[test]
fn damaged_web_page() {
    check_fixtures(&["web-page.xls"]);
}

#[test]
fn damaged_spreadsheet_ml() {
    check_fixtures(&["spreadsheet-ml.xls"]);
}

#[test]
fn damaged_zip_and_gzip() {
    let text = fixture("documents.jsonl");
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("documents.jsonl", SimpleFileOptions::default())
        .unwrap();
    zip.write_all(&text).unwrap();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&text).unwrap();
    check(&[zip.finish().unwrap().into_inner(), gzip.finish().unwrap()]);
}
