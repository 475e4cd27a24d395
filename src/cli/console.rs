//! Standard output, standard error and the progress bar.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::control::Control;
use crate::error::{Error, Result};
use crate::report::safe::visible;

/// Writes a line for people. It may quote a user's text, so control codes are made visible.
pub fn say(text: &str) {
    let _ = writeln!(io::stderr(), "{}", visible(text));
}

/// Standard output, where a reader that has seen enough, such as `head`, is no error.
pub struct Forgiving(io::Stdout);

fn forgive<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Ok(otherwise)
        } else {
            Err(error)
        }
    })
}

impl Write for Forgiving {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        forgive(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        forgive(self.0.flush(), ())
    }
}

pub fn print(write: impl FnOnce(&mut io::BufWriter<Forgiving>) -> Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(Forgiving(io::stdout()));
    write(&mut out).and_then(|()| out.flush().map_err(failure))
}

pub fn failure(error: io::Error) -> Error {
    Error::io("write", Path::new("standard output"))(error)
}

pub fn print_lines(lines: impl IntoIterator<Item = String>) -> Result<()> {
    print(|out| {
        lines
            .into_iter()
            .try_for_each(|line| writeln!(out, "{}", visible(&line)))
            .map_err(failure)
    })
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, value)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(out))
            .map_err(failure)
    })
}

/// Runs `work`, with a bar on a terminal if it takes more than a moment.
pub fn with_progress<T>(work: impl FnOnce(&Control) -> T) -> T {
    let control = Control::default();
    if !io::stderr().is_terminal() {
        return work(&control);
    }
    let (done, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let control = &control;
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:20} {wide_bar} {percent:>3}%")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(1000).with_style(style);
            while finished.recv_timeout(Duration::from_millis(200))
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                let progress = control.progress();
                bar.set_message(progress.step);
                bar.set_position((progress.fraction * 1000.0) as u64);
            }
            bar.finish_and_clear();
        });
        let _done = done;
        work(control)
    })
}
