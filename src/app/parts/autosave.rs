//! A document that is written to its file whenever it changes, off the frame loop.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, Ui};
use parking_lot::Mutex;

use super::pending::Pending;
use super::widgets;
use crate::app::theme::palette;
use crate::error::{Error, Result};
use crate::whole_file::{self, Document};

type SaveFunction<T> = fn(&Path, &T) -> Result<()>;

/// A value and the file that keeps it. Dropping it writes any change that is still unsaved.
pub struct Autosave<T> {
    value: T,
    /// This is `None` if the file could not be read, so that it is never overwritten.
    path: Option<PathBuf>,
    save: SaveFunction<T>,
    queue: Arc<SaveQueue<T>>,
    saving: Pending<()>,
    error: Option<Error>,
}

/// Hands changes to the threads that save them. A newer change replaces one that still waits.
struct SaveQueue<T> {
    unsaved: Mutex<Option<Unsaved<T>>>,
    /// This is held during a write, so that an older value is never written after a newer one.
    writing: Mutex<()>,
}

struct Unsaved<T> {
    value: T,
    path: PathBuf,
    save: SaveFunction<T>,
}

impl<T> SaveQueue<T> {
    fn flush(&self) -> Result<()> {
        let _writing = self.writing.lock();
        // The value is taken first, so that the window can queue another during the write.
        let unsaved = self.unsaved.lock().take();
        match unsaved {
            Some(Unsaved { value, path, save }) => save(&path, &value),
            None => Ok(()),
        }
    }
}

impl<T: Document + Default + Clone + PartialEq + Send + 'static> Autosave<T> {
    /// Reads the document. If that fails it starts from the default, and [`Self::ui`] says why.
    pub fn load(path: Result<PathBuf>) -> Autosave<T> {
        let mut document = Autosave {
            value: T::default(),
            path: None,
            save: |path, value| value.store(path),
            queue: Arc::new(SaveQueue {
                unsaved: Mutex::new(None),
                writing: Mutex::new(()),
            }),
            saving: Pending::default(),
            error: None,
        };
        document.error = document.read(path).err();
        document
    }

    fn read(&mut self, path: Result<PathBuf>) -> Result<()> {
        let path = path?;
        self.value = whole_file::load_or_default(&path)?;
        self.path = Some(path);
        Ok(())
    }

    /// Makes it write its file so that only the user can read it.
    pub fn private(mut self) -> Autosave<T> {
        self.save = whole_file::save_privately;
        self
    }

    pub fn get(&self) -> &T {
        &self.value
    }

    /// Replaces the value, and starts to save it.
    pub fn set(&mut self, context: &Context, value: T) {
        self.value = value;
        let Some(path) = &self.path else {
            return;
        };
        *self.queue.unsaved.lock() = Some(Unsaved {
            value: self.value.clone(),
            path: path.clone(),
            save: self.save,
        });
        let queue = self.queue.clone();
        self.saving.start(context, move |_| queue.flush());
    }

    /// Continues in another file, as when the document's job is saved. What that file holds is
    /// replaced, unless this document is empty.
    pub fn move_to(&mut self, context: &Context, path: Option<PathBuf>) {
        let (Some(old_path), Some(new_path)) = (&self.path, path) else {
            return;
        };
        if *old_path == new_path {
            return;
        }
        let value = self.value.clone();
        *self = Autosave::load(Ok(new_path));
        if value != T::default() {
            self.set(context, value);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.saving.is_running()
    }

    /// Draws a notice if the document could not be read or saved.
    pub fn ui(&mut self, ui: &mut Ui) {
        if let Some(saved) = self.saving.take() {
            self.error = saved.err();
        }
        if let Some(error) = &self.error {
            let reason = widgets::sentence(error);
            let text = format!("Your changes here are not being saved. {reason}");
            widgets::notice(ui, palette(ui).loss, &text, |_| ());
        }
    }
}

impl<T> Drop for Autosave<T> {
    fn drop(&mut self) {
        // There is no window left to report a failure in.
        let _ = self.queue.flush();
    }
}
