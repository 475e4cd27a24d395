//! Opens the window on Windows, where `tieout.exe` itself would bring a console with it.

#![windows_subsystem = "windows"]

fn main() -> std::io::Result<()> {
    tieout::cli::launch()
}
