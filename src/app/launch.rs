//! Starts the window with whichever renderer works.

use std::cell::Cell;
use std::path::PathBuf;

use eframe::{NativeOptions, Renderer};

use super::App;
use crate::error::{Error, Result};
use crate::home::Home;
use crate::workers::without_panic;

/// Opens the window on these files, and returns when it is closed.
pub fn open(files: Vec<PathBuf>) -> Result<()> {
    let (started, size) = (
        Cell::new(false),
        super::Settings::load(&Home::of_user()).get().window,
    );
    let run = |renderer| {
        let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png"))
            .unwrap_or_default();
        let viewport = egui::ViewportBuilder::default()
            .with_app_id("tieout")
            .with_icon(icon)
            .with_inner_size([size.width, size.height])
            .with_min_inner_size([860.0, 540.0]);
        let create = |creation: &eframe::CreationContext| {
            started.set(true);
            Ok(
                Box::new(App::new(&creation.egui_ctx, Home::of_user(), files.clone()))
                    as Box<dyn eframe::App>,
            )
        };
        let options = NativeOptions {
            viewport,
            renderer,
            ..NativeOptions::default()
        };
        without_panic(|| {
            Ok(eframe::run_native("tieout", options, Box::new(create))
                .map_err(|error| error.to_string()))
        })
    };
    // OpenGL starts sooner, but remote desktops on Windows lack it. eframe does not fall back by itself.
    let mut reasons = Vec::new();
    for renderer in [Renderer::Glow, Renderer::Wgpu] {
        match run(renderer) {
            Ok(Ok(())) => return Ok(()),
            Err(error) if started.get() => return Err(error),
            Ok(Err(reason)) if started.get() => {
                return Err(Error::Setting(format!("the window failed: {reason}")));
            }
            Ok(Err(reason)) | Err(Error::Panic(reason)) => reasons.push(reason),
            Err(error) => return Err(error),
        }
    }
    let reason = reasons[0]
        .rsplit(": ")
        .next()
        .unwrap_or_default()
        .trim_end_matches('.');
    Err(Error::Setting(format!(
        "the window cannot open ({reason}). The commands work without one: see tieout --help"
    )))
}
