//! Starts the window with whichever renderer works.

use std::path::PathBuf;

use eframe::{AppCreator, NativeOptions, Renderer};
use egui::ViewportBuilder;

use super::App;
use super::settings::Settings;
use super::theme::sizes::window;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::workers::without_panic;

const ICON: &[u8] = include_bytes!("../../assets/icon.png");

/// How an attempt with one renderer ended, unless the window opened and then failed.
enum Attempt {
    /// The window opened, and the user has closed it.
    Closed,
    NeverOpened {
        reason: String,
    },
}

/// Opens the window on these files, and returns when it is closed.
pub fn open(files: Vec<PathBuf>) -> Result<()> {
    // OpenGL starts sooner, but remote desktops on Windows lack it, and eframe does not fall back
    // by itself.
    let Attempt::NeverOpened { reason } = run_window(Renderer::Glow, &files)? else {
        return Ok(());
    };
    if let Attempt::Closed = run_window(Renderer::Wgpu, &files)? {
        return Ok(());
    }
    // The reason is a chain of causes, of which the last one is plain enough to show.
    let cause = reason.rsplit(": ").next().unwrap_or_default();
    let cause = cause.trim_end_matches('.');
    Err(Error::Setting(format!(
        "the window cannot open ({cause}). The commands work without one: see tieout --help"
    )))
}

/// Says in the system's own message box why there is no window.
pub fn show_failure(reason: &str) {
    rfd::MessageDialog::new()
        .set_level(rfd::MessageLevel::Error)
        .set_title("tieout")
        .set_description(reason)
        .show();
}

fn run_window(renderer: Renderer, files: &[PathBuf]) -> Result<Attempt> {
    let options = NativeOptions {
        viewport: viewport(),
        renderer,
        ..NativeOptions::default()
    };
    let mut has_opened = false;
    let create_app: AppCreator = Box::new(|creation| {
        has_opened = true;
        let app = App::new(&creation.egui_ctx, Home::of_user(), files.to_vec());
        Ok(Box::new(app))
    });
    // A missing graphics library shows as a panic in some renderers, and as an error in others.
    let ended = without_panic(|| Ok(eframe::run_native("tieout", options, create_app)));
    match ended {
        Ok(Ok(())) => Ok(Attempt::Closed),
        Ok(Err(error)) if has_opened => Err(Error::Setting(format!("the window failed: {error}"))),
        Ok(Err(error)) => Ok(Attempt::NeverOpened {
            reason: error.to_string(),
        }),
        Err(Error::Panic(reason)) if !has_opened => Ok(Attempt::NeverOpened { reason }),
        Err(error) => Err(error),
    }
}

fn viewport() -> ViewportBuilder {
    let size = Settings::load(&Home::of_user()).get().window;
    ViewportBuilder::default()
        .with_app_id("tieout")
        .with_icon(eframe::icon_data::from_png_bytes(ICON).unwrap_or_default())
        .with_inner_size([size.width, size.height])
        .with_min_inner_size(window::LEAST_SIZE)
}
