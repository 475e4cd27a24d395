//! Work off the frame loop, and its progress bar.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use egui::{Context, ProgressBar, Ui};

use super::widgets;
use crate::control::Control;
use crate::error::Result;
use crate::workers::without_panic;

/// Work on another thread, polled once a frame. Dropping or replacing it cancels the work.
pub struct Pending<T>(Option<Running<T>>);

struct Running<T> {
    control: Control,
    result: Receiver<Result<T>>,
    started: Instant,
    /// When the bar last started from the left, and how far it has come since.
    pass: (Instant, f32),
}

impl<T> Default for Pending<T> {
    fn default() -> Self {
        Pending(None)
    }
}

impl<T> Drop for Running<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

impl<T: Send + 'static> Pending<T> {
    pub fn start(
        &mut self,
        context: &Context,
        work: impl FnOnce(&Control) -> Result<T> + Send + 'static,
    ) {
        let ((done, result), control, context) = (channel(), Control::default(), context.clone());
        self.0 = Some(Running {
            control: control.clone(),
            result,
            started: Instant::now(),
            pass: (Instant::now(), 0.0),
        });
        std::thread::spawn(move || {
            // Nobody listens once the work has been cancelled.
            let _ = done.send(without_panic(|| work(&control)));
            context.request_repaint();
        });
    }

    pub fn cancel(&mut self) {
        self.0 = None;
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    pub fn elapsed(&self) -> Duration {
        self.0
            .as_ref()
            .map_or(Duration::ZERO, |running| running.started.elapsed())
    }

    /// The result, once.
    pub fn take(&mut self) -> Option<Result<T>> {
        let result = self.0.as_ref()?.result.try_recv().ok()?;
        self.0 = None;
        Some(result)
    }

    /// A row with the step, a bar, the time left and Cancel, while the work runs.
    pub fn progress(&mut self, ui: &mut Ui) {
        let Some(running) = &mut self.0 else { return };
        ui.ctx().request_repaint_after(Duration::from_millis(100));
        let progress = running.control.progress();
        running.pass = (
            if progress.fraction < running.pass.1 {
                Instant::now()
            } else {
                running.pass.0
            },
            progress.fraction,
        );
        let spent = running.pass.0.elapsed().as_secs_f32();
        let left = match (spent * (1.0 - progress.fraction) / progress.fraction).ceil() {
            _ if spent < 0.3 || progress.fraction < 0.01 => String::new(),
            seconds @ ..90.0 => format!(", about {seconds} s left"),
            seconds => format!(", about {} min left", (seconds / 60.0).round()),
        };
        let step = if progress.step.is_empty() {
            "Starting"
        } else {
            progress.step
        };
        ui.horizontal(|ui| {
            if ui.button("Cancel").clicked() {
                self.cancel();
            }
            let bar = ProgressBar::new(progress.fraction)
                .desired_width(ui.available_width().min(520.0) - 230.0)
                .desired_height(8.0);
            ui.add(bar.fill(crate::app::theme::palette(ui).accent))
                .accessible_name("Progress");
            widgets::weak(ui, format!("{step}{left}"));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_comes_back_as_an_error() {
        let mut pending = Pending::<()>::default();
        pending.start(&Context::default(), |_| panic!("lost"));
        let ended = std::iter::repeat_with(|| pending.take()).flatten().next();
        assert!(matches!(ended, Some(Err(crate::Error::Panic(message))) if message == "lost"));
    }
}
