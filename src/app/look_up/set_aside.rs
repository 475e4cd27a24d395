//! The line that says what was not taken for an ID, and the list in which to ask for it anyway.

use egui::{ScrollArea, TextWrapMode, Ui};

use crate::app::parts::widgets;
use crate::app::theme::sizes::look_up;
use crate::lookup::SetAside;
use crate::value::words::{excerpt, first_few};

/// The list offers this many parts of the text. Figures come first, so only prose is left out.
const MOST_OFFERED: usize = 300;

/// Draws both if anything was set aside, and returns whether the user changed `also_asked`.
pub fn ui(ui: &mut Ui, set_aside: &[SetAside], also_asked: &mut Vec<String>) -> bool {
    if set_aside.is_empty() {
        return false;
    }
    let offered = &set_aside[..set_aside.len().min(MOST_OFFERED)];
    let mut descriptions = Vec::new();
    for part in offered {
        if !also_asked.contains(&part.text) {
            descriptions.push(part.description());
        }
    }
    let unasked_count = descriptions.len() + set_aside.len() - offered.len();
    let before = also_asked.clone();
    widgets::split_row(
        ui,
        also_asked,
        |ui, _| {
            if !descriptions.is_empty() {
                let parts = first_few(&descriptions, unasked_count as u64);
                widgets::weak_line(ui, format!("Not taken for IDs: {parts}."));
            }
        },
        |ui, also_asked| {
            widgets::popup(ui, "Look up anyway…", |ui| {
                list_ui(ui, offered, also_asked)
            });
        },
    );
    *also_asked != before
}

fn list_ui(ui: &mut Ui, offered: &[SetAside], also_asked: &mut Vec<String>) {
    ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
    let list = ScrollArea::vertical().max_height(look_up::SET_ASIDE_MOST_HEIGHT);
    list.show(ui, |ui| {
        for part in offered {
            let mut is_asked = also_asked.contains(&part.text);
            let label = excerpt(part.description().as_bytes());
            if !ui.checkbox(&mut is_asked, label).changed() {
                continue;
            }
            if is_asked {
                also_asked.push(part.text.clone());
            } else {
                also_asked.retain(|text| *text != part.text);
            }
        }
    });
}
