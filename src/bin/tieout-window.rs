//! Opens the window on Windows, where `tieout.exe` itself would bring a console with it.

#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    tieout::cli::launch()
}
