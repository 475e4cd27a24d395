//! The commands that the manual shows do run.

use std::path::Path;

use crate::folder::{Folder, fixture_path};

#[test]
fn every_example_in_the_manual_runs() {
    let mut count = 0;
    for page in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs"))
        .unwrap()
        .map(|page| page.unwrap().path())
    {
        let Ok(text) = std::fs::read_to_string(&page) else {
            continue;
        };
        let folder = Folder::with(&[]);
        for file in walkdir::WalkDir::new(fixture_path(""))
            .into_iter()
            .map(Result::unwrap)
            .filter(|file| file.file_type().is_file())
        {
            let name =
                Path::new("fixtures").join(file.path().strip_prefix(fixture_path("")).unwrap());
            folder.write(name.to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        let blocks = text
            .split("```sh")
            .skip(1)
            .filter_map(|block| block.split("```").next());
        for example in blocks
            .flat_map(str::lines)
            .filter_map(|line| line.strip_prefix("tieout "))
        {
            let output = folder.command(example).output().unwrap();
            assert!(
                matches!(output.status.code(), Some(0 | 1 | 3)),
                "{example}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            count += 1;
        }
    }
    assert!(count > 20);
}

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("shell-files share").code, 0);
    for command in
        "inspect compare subtract pack lookup verify statements match run watch history".split(' ')
    {
        assert!(
            folder
                .run(&format!("{command} --help"))
                .out
                .contains("Example"),
            "{command}"
        );
        assert!(
            folder
                .read(&format!("share/man/man1/tieout-{command}.1"))
                .contains("SYNOPSIS")
        );
        assert!(
            folder
                .read("share/bash-completion/completions/tieout")
                .contains(command)
        );
    }
}
