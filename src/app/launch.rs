//! Starts the window with whichever renderer works.

use std::path::PathBuf;

use eframe::{AppCreator, EventLoopBuilder, NativeOptions, Renderer, UserEvent};
use egui::{Context, Id, ViewportBuilder, ViewportCommand};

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
        event_loop_builder: Some(Box::new(prefer_x11)),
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

/// Under Wayland a window is told of no dropped files, so it goes through XWayland if it can.
#[cfg(target_os = "linux")]
fn prefer_x11(builder: &mut EventLoopBuilder<UserEvent>) {
    if takes_dropped_files() {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(builder);
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_x11(_: &mut EventLoopBuilder<UserEvent>) {}

/// Returns false on a Wayland desktop without XWayland.
pub(super) fn takes_dropped_files() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || !is_set("WAYLAND_DISPLAY")
}

/// Shrinks the window to its screen, once that is known. The size that it asks for may be too large.
pub(super) fn fit_screen(context: &Context) {
    let Some(screen) = context.input(|input| input.viewport().monitor_size) else {
        return;
    };
    let id = Id::unique("has fitted the screen");
    if context.data(|data| data.get_temp::<()>(id)).is_some() {
        return;
    }
    context.data_mut(|data| data.insert_temp(id, ()));
    let size = context.content_rect().size();
    let fitting = size.min(screen - window::SCREEN_MARGIN / context.zoom_factor());
    if fitting != size {
        context.send_viewport_cmd(ViewportCommand::InnerSize(fitting));
        context.send_viewport_cmd(ViewportCommand::OuterPosition(
            ((screen - fitting) / 4.0).to_pos2(),
        ));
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
