//! Work off the frame loop, and its progress bar.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use egui::{Context, ProgressBar, Ui};

use super::widgets;
use crate::app::theme::palette;
use crate::app::theme::sizes::progress;
use crate::control::Control;
use crate::error::Result;
use crate::workers::without_panic;

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// The time left is not estimated before this much time and work, since it would jump about.
const LEAST_SECONDS_FOR_ESTIMATE: f32 = 0.3;
const LEAST_FRACTION_FOR_ESTIMATE: f32 = 0.01;
/// From here on the time left is given in minutes. It rounds to two, so "1 min" never shows.
const LEAST_SECONDS_AS_MINUTES: f32 = 90.0;

/// Work on another thread, polled once a frame. Dropping or replacing it cancels the work.
pub struct Pending<T> {
    running: Option<Running<T>>,
}

struct Running<T> {
    control: Control,
    result: Receiver<Result<T>>,
    started: Instant,
    /// When the bar last started from the left, which it does for each pass over the data.
    pass_started: Instant,
    /// How far the bar had come when it was last drawn.
    last_fraction: f32,
}

impl<T> Default for Pending<T> {
    fn default() -> Self {
        Pending { running: None }
    }
}

impl<T> Drop for Running<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

impl<T: Send + 'static> Pending<T> {
    /// Starts `work` on a new thread, in place of any earlier work. A panic becomes an error.
    pub fn start(
        &mut self,
        context: &Context,
        work: impl FnOnce(&Control) -> Result<T> + Send + 'static,
    ) {
        let (sender, receiver) = channel();
        let control = Control::default();
        self.running = Some(Running {
            control: control.clone(),
            result: receiver,
            started: Instant::now(),
            pass_started: Instant::now(),
            last_fraction: 0.0,
        });
        let context = context.clone();
        std::thread::spawn(move || {
            // Nobody listens once the work has been cancelled.
            let _ = sender.send(without_panic(|| work(&control)));
            context.request_repaint();
        });
    }

    pub fn cancel(&mut self) {
        self.running = None;
    }

    /// Returns whether work was started whose result has not been taken yet.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Returns how long the work has been running, or zero if there is none.
    pub fn elapsed(&self) -> Duration {
        match &self.running {
            Some(running) => running.started.elapsed(),
            None => Duration::ZERO,
        }
    }

    /// Returns the result if the work has finished. It is returned only once.
    pub fn take(&mut self) -> Option<Result<T>> {
        let result = self.running.as_ref()?.result.try_recv().ok()?;
        self.running = None;
        Some(result)
    }

    /// Draws Cancel, a bar, the step and the time left, if the work is running.
    pub fn progress(&mut self, ui: &mut Ui) {
        let Some(running) = &mut self.running else {
            return;
        };
        ui.ctx().request_repaint_after(REDRAW_INTERVAL);
        let reached = running.control.progress();
        if reached.fraction < running.last_fraction {
            running.pass_started = Instant::now();
        }
        running.last_fraction = reached.fraction;

        let step = if reached.step.is_empty() {
            "Starting"
        } else {
            reached.step
        };
        let text = match time_left(running.pass_started.elapsed(), reached.fraction) {
            Some(time) => format!("{step}, about {time} left"),
            None => step.to_owned(),
        };
        ui.horizontal(|ui| {
            if ui.button("Cancel").clicked() {
                self.cancel();
            }
            let width = ui.available_width().min(progress::MOST_WIDTH) - progress::TEXT_WIDTH;
            let bar = ProgressBar::new(reached.fraction)
                .desired_width(width)
                .desired_height(progress::BAR_HEIGHT)
                .fill(palette(ui).accent);
            ui.add(bar).accessible_name("Progress");
            widgets::weak(ui, text);
        });
    }
}

/// Estimates the time left in words, supposing that the work goes on at the same pace.
fn time_left(spent: Duration, fraction_done: f32) -> Option<String> {
    let seconds_spent = spent.as_secs_f32();
    if seconds_spent < LEAST_SECONDS_FOR_ESTIMATE || fraction_done < LEAST_FRACTION_FOR_ESTIMATE {
        return None;
    }
    let seconds = (seconds_spent * (1.0 - fraction_done) / fraction_done).ceil();
    if seconds < LEAST_SECONDS_AS_MINUTES {
        Some(format!("{seconds} s"))
    } else {
        Some(format!("{} min", (seconds / 60.0).round()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[test]
    fn a_panic_comes_back_as_an_error() {
        let mut pending = Pending::<()>::default();
        pending.start(&Context::default(), |_| panic!("lost"));
        let result = loop {
            if let Some(result) = pending.take() {
                break result;
            }
        };
        assert!(matches!(result, Err(Error::Panic(message)) if message == "lost"));
    }

    #[test]
    fn the_time_left_is_given_once_it_can_be_judged() {
        let after = |seconds, fraction| time_left(Duration::from_secs(seconds), fraction);
        assert_eq!(after(0, 0.5), None);
        assert_eq!(after(5, 0.0), None);
        assert_eq!(after(5, 0.25).unwrap(), "15 s");
        assert_eq!(after(60, 0.25).unwrap(), "3 min");
    }
}
