//! A document that is written to its file whenever it changes, off the frame loop.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, Ui};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::pending::Pending;
use super::widgets;
use crate::error::{Error, Result};
use crate::whole_file;

type Saver<T> = fn(&Path, &T) -> Result<()>;

pub struct Autosave<T: Serialize> {
    value: T,
    /// `None` if the file could not be read, so that it is never overwritten.
    path: Option<PathBuf>,
    save: Saver<T>,
    outbox: Arc<Outbox<T>>,
    saving: Pending<()>,
    error: Option<Error>,
}

struct Outbox<T> {
    /// The newest state that is not on disk yet.
    waiting: Mutex<Option<(Saver<T>, PathBuf, T)>>,
    /// Keeps an older state from being written after a newer one.
    turn: Mutex<()>,
}

impl<T: Serialize> Outbox<T> {
    fn flush(&self) -> Result<()> {
        let _turn = self.turn.lock();
        let waiting = self.waiting.lock().take();
        waiting.map_or(Ok(()), |(save, path, value)| save(&path, &value))
    }
}

impl<T: Serialize + DeserializeOwned + Default + Clone + PartialEq + Send + 'static> Autosave<T> {
    pub fn load(path: Result<PathBuf>) -> Autosave<T> {
        let (value, path, error) =
            match path.and_then(|path| Ok((whole_file::load_or_default(&path)?, path))) {
                Ok((value, path)) => (value, Some(path), None),
                Err(error) => (T::default(), None, Some(error)),
            };
        Autosave {
            value,
            path,
            save: whole_file::save,
            outbox: Arc::new(Outbox {
                waiting: Mutex::new(None),
                turn: Mutex::new(()),
            }),
            saving: Pending::default(),
            error,
        }
    }

    pub fn private(mut self) -> Autosave<T> {
        self.save = whole_file::save_privately;
        self
    }

    pub fn get(&self) -> &T {
        &self.value
    }

    pub fn set(&mut self, context: &Context, value: T) {
        self.value = value;
        let Some(path) = self.path.clone() else {
            return;
        };
        *self.outbox.waiting.lock() = Some((self.save, path, self.value.clone()));
        let outbox = self.outbox.clone();
        self.saving.start(context, move |_| outbox.flush());
    }

    /// Goes on in another file, as when its job is saved. What that file holds already is kept
    /// unless there is something to replace it with.
    pub fn move_to(&mut self, context: &Context, path: Option<PathBuf>) {
        let Some(path) = path.filter(|path| self.path.as_ref().is_some_and(|own| own != path))
        else {
            return;
        };
        let value = std::mem::replace(self, Autosave::load(Ok(path)))
            .value
            .clone();
        if value != T::default() {
            self.set(context, value);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.saving.is_running()
    }

    /// Says so if the document cannot be kept.
    pub fn ui(&mut self, ui: &mut Ui) {
        if let Some(saved) = self.saving.take() {
            self.error = saved.err();
        }
        if let Some(error) = &self.error {
            widgets::notice(
                ui,
                crate::app::theme::palette(ui).loss,
                &format!(
                    "Your changes here are not being saved. {}",
                    widgets::sentence(error)
                ),
                |_| (),
            );
        }
    }
}

impl<T: Serialize> Drop for Autosave<T> {
    fn drop(&mut self) {
        // There is no window left to report a failure in.
        let _ = self.outbox.flush();
    }
}
