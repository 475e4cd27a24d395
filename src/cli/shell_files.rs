//! `tieout shell-files`

use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Exit;
use crate::error::{Error, Result};

const COMPLETIONS: [(Shell, &str, &str); 3] = [
    (Shell::Bash, "bash-completion/completions", "tieout"),
    (Shell::Zsh, "zsh/vendor-completions", "_tieout"),
    (Shell::Fish, "fish/vendor_completions.d", "tieout.fish"),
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
        let write = || {
            let made = |name: &str| {
                fs::create_dir_all(self.folder.join(name)).map(|()| self.folder.join(name))
            };
            for (shell, folder, name) in COMPLETIONS {
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut super::Arguments::command(),
                    "tieout",
                    &mut script,
                );
                fs::write(made(folder)?.join(name), script)?;
            }
            clap_mangen::generate_to(super::Arguments::command(), made("man/man1")?)
        };
        write()
            .map(|()| Exit::Done)
            .map_err(Error::io("write", &self.folder))
    }
}
