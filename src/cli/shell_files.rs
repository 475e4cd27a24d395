//! `tieout shell-files`

use std::fs;
use std::io;
use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Exit;
use crate::error::{Error, Result};

/// Where a shell looks for the program's completions, below a "share" folder.
struct Completion {
    shell: Shell,
    folder: &'static str,
    file: &'static str,
}

const COMPLETIONS: [Completion; 3] = [
    Completion {
        shell: Shell::Bash,
        folder: "bash-completion/completions",
        file: "tieout",
    },
    Completion {
        shell: Shell::Zsh,
        folder: "zsh/vendor-completions",
        file: "_tieout",
    },
    Completion {
        shell: Shell::Fish,
        folder: "fish/vendor_completions.d",
        file: "tieout.fish",
    },
];

/// Write the man pages and the shell completions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tieout shell-files ~/.local/share")]
pub struct Arguments {
    /// The "share" folder to write them under
    folder: PathBuf,
}

impl Arguments {
    pub fn run(&self) -> Result<Exit> {
        self.write_files()
            .map_err(Error::io("write", &self.folder))?;
        Ok(Exit::Done)
    }

    fn write_files(&self) -> io::Result<()> {
        for completion in COMPLETIONS {
            let mut command = super::Arguments::command();
            let mut script = Vec::new();
            clap_complete::generate(completion.shell, &mut command, "tieout", &mut script);
            let folder = self.create_folder(completion.folder)?;
            fs::write(folder.join(completion.file), script)?;
        }
        clap_mangen::generate_to(super::Arguments::command(), self.create_folder("man/man1")?)
    }

    fn create_folder(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.folder.join(name);
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }
}
