//! Runs a test in a process of its own, in which every default path leads into a scratch folder.
//!
//! The walk confirms every dialog, whatever path that suggests or was typed into it. The working
//! folder and the environment decide where such a path leads, and both belong to the process.

use std::env;
use std::process::Command;

/// This is set in the process that does the work.
const IS_CHILD: &str = "TIEOUT_TEST_IS_CHILD";

/// Starts the calling test again in a new process, and runs `test` there.
pub fn run_in_scratch_folder(test: fn()) {
    if env::var_os(IS_CHILD).is_some() {
        test();
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let thread = std::thread::current();
    let test_name = thread.name().expect("a test's thread has the test's name");

    let mut command = Command::new(env::current_exe().unwrap());
    command.args([test_name, "--exact", "--nocapture"]);
    command.env(IS_CHILD, "yes").current_dir(folder.path());
    for variable in ["TIEOUT_HOME", "TMPDIR", "TMP"] {
        command.env(variable, folder.path());
    }
    // The user's home follows the working folder, of which each window gets a new one.
    for variable in ["HOME", "USERPROFILE"] {
        command.env(variable, ".");
    }

    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let errors = String::from_utf8_lossy(&output.stderr);
    println!("{printed}");
    assert!(output.status.success(), "{errors}");
    assert!(printed.contains("1 passed"), "{test_name} did not run");
}
