//! Opens the window on Windows, where `tieout.exe` itself would bring a console with it.

#![windows_subsystem = "windows"]

use std::process::Command;

fn main() -> std::io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?.with_file_name("tieout"));
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command.args(std::env::args_os().skip(1)).status().map(drop)
}
