//! The commands that the manual shows do run.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::folder::{Folder, fixture_path};

const COMMANDS: [&str; 14] = [
    "inspect",
    "compare",
    "subtract",
    "pack",
    "lookup",
    "verify",
    "releases",
    "undo",
    "statements",
    "match",
    "run",
    "sign",
    "watch",
    "history",
];

/// Returns a folder with a copy of `fixtures/`, which the examples read.
fn folder_with_fixtures() -> Folder {
    let folder = Folder::with(&[]);
    let fixtures = fixture_path("");
    for entry in WalkDir::new(&fixtures) {
        let entry = entry.unwrap();
        if entry.file_type().is_file() {
            let name = Path::new("fixtures").join(entry.path().strip_prefix(&fixtures).unwrap());
            folder.write(name.to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
    }
    folder
}

/// Returns the arguments of each `tieout` command in a page's shell blocks.
fn examples_in(page: &str) -> Vec<&str> {
    let mut examples = Vec::new();
    for from_block_start in page.split("```sh").skip(1) {
        let block = from_block_start.split("```").next().unwrap();
        for line in block.lines() {
            if let Some(arguments) = line.strip_prefix("tieout ") {
                examples.push(arguments);
            }
        }
    }
    examples
}

#[test]
fn every_example_in_the_manual_runs() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let mut examples_run = 0;
    for entry in fs::read_dir(docs).unwrap() {
        // Folders and pictures are not pages.
        let Ok(page) = fs::read_to_string(entry.unwrap().path()) else {
            continue;
        };
        // A page's examples share a folder, since one may read what another has written.
        let folder = folder_with_fixtures();
        for example in examples_in(&page) {
            let output = folder.command(example).output().unwrap();
            // An example may show differences (1) or a held list (3), but never an error.
            assert!(
                matches!(output.status.code(), Some(0 | 1 | 3)),
                "{example}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            examples_run += 1;
        }
    }
    assert!(examples_run > 20);
}

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("shell-files share").code, 0);
    let completions = folder.read("share/bash-completion/completions/tieout");
    for command in COMMANDS {
        let help = folder.run(&format!("{command} --help")).out;
        assert!(help.contains("Example"), "{command}");
        let man_page = folder.read(&format!("share/man/man1/tieout-{command}.1"));
        assert!(man_page.contains("SYNOPSIS"), "{command}");
        assert!(completions.contains(command), "{command}");
    }
}
