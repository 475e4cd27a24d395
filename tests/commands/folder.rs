//! A scratch folder in which the program runs.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Folder(tempfile::TempDir);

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
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// A folder with `a.csv` and `b.csv`.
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

    /// The arguments are split as a shell does.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tieout"));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path())
            .env("TIEOUT_HOME", self.path("home"));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, "")
    }

    pub fn run_with_input(&self, arguments: &str, input: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    pub fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("{arguments} --json"));
        serde_json::from_str(&run.out)
            .unwrap_or_else(|_| panic!("{arguments} ended with {}: {}", run.code, run.err))
    }

    /// The keys of `compare a.csv b.csv` that are equal, tolerated, changed, only left and only right.
    pub fn keys(&self, options: &str) -> [u64; 5] {
        let summary = self.json(format!("compare a.csv b.csv {options}").trim_end());
        ["equal", "tolerated", "changed", "only_left", "only_right"]
            .map(|status| summary["keys"][status].as_u64().unwrap())
    }

    /// The command must end with this code, print no result, and say all these things.
    #[track_caller]
    pub fn stops(&self, arguments: &str, code: i32, words: &[&str]) {
        let run = self.run(arguments);
        assert_eq!((run.code, run.out.as_str()), (code, ""), "{}", run.err);
        assert!(
            words.iter().all(|word| run.err.contains(word)),
            "{words:?} are not all in: {}",
            run.err
        );
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, words: &[&str]) {
        self.stops(arguments, 2, words);
    }
}

/// One line for each number.
pub fn lines(numbers: impl IntoIterator<Item = usize>, line: impl Fn(usize) -> String) -> String {
    numbers
        .into_iter()
        .map(|number| line(number) + "\n")
        .collect()
}
