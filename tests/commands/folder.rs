//! A scratch folder in which the program runs.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use zip::write::SimpleFileOptions;

/// A temporary folder, which is both the working folder and the home of the commands run in it.
pub struct Folder(tempfile::TempDir);

/// The exit code, standard output and standard error of a command.
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(name)
}

pub fn fixture(name: &str) -> String {
    fs::read_to_string(fixture_path(name)).unwrap()
}

impl Folder {
    /// Makes a folder with these files, each given as a name and its text.
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    /// Makes a folder with `a.csv` and `b.csv`.
    pub fn pair(a: &str, b: &str) -> Folder {
        Folder::with(&[("a.csv", a), ("b.csv", b)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Prepares the program with arguments that are split as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tieout"));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path())
            .env("TIEOUT_HOME", self.path("home"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(input.as_ref()).unwrap();
        // The program reads until its input is closed.
        drop(stdin);
        let output = child.wait_with_output().unwrap();
        Run {
            code: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs a command with `--json`, and returns what it prints.
    pub fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("{arguments} --json"));
        serde_json::from_str(&run.out)
            .unwrap_or_else(|_| panic!("{arguments} ended with {}: {}", run.code, run.err))
    }

    /// Returns the rows that `inspect` finds, each with `|` between its cells.
    #[track_caller]
    pub fn rows(&self, arguments: &str) -> Vec<String> {
        let run = self.run(&format!("inspect {arguments} --rows"));
        assert_eq!(run.code, 0, "{arguments}: {}", run.err);
        let cells = |line| serde_json::from_str::<Vec<String>>(line).unwrap();
        run.out.lines().map(|line| cells(line).join("|")).collect()
    }

    /// Returns the concerns that `inspect` has about a file, each as its kind and its message.
    pub fn concerns(&self, name: &str) -> String {
        let found = self.json(&format!("inspect {name}"));
        let concerns = found["concerns"].as_array().unwrap().iter();
        let words = |concern: &Value| {
            ["kind", "message"]
                .map(|part| concern[part].as_str().unwrap())
                .join(": ")
        };
        Vec::from_iter(concerns.map(words)).join("\n")
    }

    /// Runs `compare a.csv b.csv`, and returns how many keys are equal, tolerated, changed, only
    /// left and only right. They are an array so that a case fits on one line.
    pub fn keys(&self, options: &str) -> [u64; 5] {
        let summary = self.json(format!("compare a.csv b.csv {options}").trim_end());
        ["equal", "tolerated", "changed", "only_left", "only_right"]
            .map(|status| summary["keys"][status].as_u64().unwrap())
    }

    /// Asserts that a command ends with this code, prints no result, and says all these things.
    #[track_caller]
    pub fn stops(&self, arguments: &str, code: i32, words: &[&str]) {
        let run = self.run(arguments);
        assert_eq!((run.code, run.out.as_str()), (code, ""), "{}", run.err);
        for word in words {
            assert!(run.err.contains(word), "{word:?} is not in: {}", run.err);
        }
    }

    /// Asserts that a command ends in an error that says all these things.
    #[track_caller]
    pub fn fails(&self, arguments: &str, words: &[&str]) {
        self.stops(arguments, 2, words);
    }
}

/// Returns a text with one line for each number.
pub fn lines(numbers: impl IntoIterator<Item = usize>, line: impl Fn(usize) -> String) -> String {
    numbers
        .into_iter()
        .map(|number| line(number) + "\n")
        .collect()
}

/// Returns a zip of these files, each given as a name and its content.
pub fn zipped(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
