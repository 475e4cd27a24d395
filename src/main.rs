//! The `tieout` program.

fn main() -> std::process::ExitCode {
    tieout::cli::main()
}
