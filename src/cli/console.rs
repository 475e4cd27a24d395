//! Standard output, standard error and the progress bar.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::control::Control;
use crate::error::{Error, Result};
use crate::report::safe::visible;

/// How often the progress bar is drawn. Work that ends sooner shows none.
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

/// The bar counts in whole steps, and this many are finer than any terminal is wide.
const BAR_STEPS: u64 = 1000;

/// Writes a line for people. It may quote a user's text, so control codes are made visible.
pub fn say(text: &str) {
    let _ = writeln!(io::stderr(), "{}", visible(text));
}

/// Standard output, where a reader that has seen enough, such as `head`, is no error.
pub struct StandardOutput(io::Stdout);

impl Write for StandardOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(bytes.len()),
            result => result,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self.0.flush() {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    }
}

/// Lets `write` write to standard output, and flushes it.
pub fn print<T>(write: impl FnOnce(&mut io::BufWriter<StandardOutput>) -> Result<T>) -> Result<T> {
    let mut out = io::BufWriter::new(StandardOutput(io::stdout()));
    let value = write(&mut out)?;
    out.flush().map_err(failure)?;
    Ok(value)
}

/// Returns the error for a failure to write to standard output.
pub fn failure(error: io::Error) -> Error {
    Error::io("write", Path::new("standard output"))(error)
}

/// Prints lines for people, with control codes made visible.
pub fn print_lines(lines: impl IntoIterator<Item = String>) -> Result<()> {
    print(|out| {
        for line in lines {
            writeln!(out, "{}", visible(&line)).map_err(failure)?;
        }
        Ok(())
    })
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, value).map_err(|error| failure(error.into()))?;
        writeln!(out).map_err(failure)
    })
}

/// Runs `work`, with a bar on a terminal if it takes more than a moment.
pub fn with_progress<T>(work: impl FnOnce(&Control) -> T) -> T {
    let control = &Control::default();
    if !io::stderr().is_terminal() {
        return work(control);
    }
    std::thread::scope(|scope| {
        // Nothing is sent. The sender is dropped when the work ends, even by a panic.
        let (_working, ended) = mpsc::channel();
        scope.spawn(move || show_progress(control, &ended));
        work(control)
    })
}

fn show_progress(control: &Control, ended: &Receiver<()>) {
    let style = ProgressStyle::with_template("{msg:20} {wide_bar} {percent:>3}%")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(BAR_STEPS).with_style(style);
    while ended.recv_timeout(REDRAW_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let progress = control.progress();
        bar.set_message(progress.step);
        bar.set_position((f64::from(progress.fraction) * BAR_STEPS as f64) as u64);
    }
    bar.finish_and_clear();
}
