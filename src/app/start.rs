//! The start screen: the tasks, their samples, and recent jobs.

use egui::{RichText, Ui, vec2};

use super::parts::path_field::PathField;
use super::parts::widgets;
use super::theme::{self, GAP, palette};
use super::{Request, Screen, Shared, Tab};

#[derive(Default)]
pub struct StartScreen {
    field: PathField,
}

impl Screen for StartScreen {
    fn ui(&mut self, ui: &mut Ui, shared: &mut Shared) -> Option<Request> {
        let mut request = None;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(ui.available_width().min(1000.0));
            ui.horizontal(|ui| Tab::Start.title_ui(ui));
            for tasks in Tab::ALL[1..].chunks(3) {
                ui.columns(3, |cards| {
                    cards.iter_mut().zip(tasks).for_each(|(ui, tab)| request = request.take().or(task_ui(ui, *tab)))
                });
            }
            ui.add_space(GAP);
            widgets::strong(ui, "Saved jobs");
            widgets::card(ui).show(ui, |ui| {
                ui.take_available_width();
                for path in &shared.settings.recent_jobs {
                    ui.horizontal(|ui| {
                        if ui.link(path.file_stem().unwrap_or_default().to_string_lossy()).clicked() {
                            request = Some(Request::Open(path.clone()));
                        }
                        widgets::weak_line(ui, path.parent().unwrap_or(path).display().to_string());
                    });
                }
                if shared.settings.recent_jobs.is_empty() {
                    widgets::weak(
                        ui,
                        "None yet. Save one from a task's Job menu, and it runs again next month with one click.",
                    );
                }
                ui.horizontal(|ui| {
                    widgets::weak(ui, "Open");
                    request = request.take().or(self.field.ask_for_file(ui, "Job to open").map(Request::Open));
                });
            });
        });
        request
    }
}

fn task_ui(ui: &mut Ui, tab: Tab) -> Option<Request> {
    let content = |ui: &mut Ui| {
        ui.take_available_width();
        ui.label(
            RichText::new(tab.name())
                .font(theme::strong(16.0))
                .color(palette(ui).accent),
        );
        ui.allocate_ui(vec2(ui.available_width(), 36.0), |ui| {
            ui.set_min_height(36.0);
            widgets::weak(ui, tab.purpose())
        });
        let buttons = |ui: &mut Ui| {
            let start = ui
                .button("Start")
                .accessible_name(format!("Start {}", tab.name()))
                .clicked()
                .then_some(Request::Show(tab));
            let has_sample = !tab.sample().is_empty();
            start.or((has_sample
                && ui
                    .button("Try a sample")
                    .accessible_name(format!("Sample of {}", tab.name()))
                    .clicked())
            .then_some(Request::Sample(tab, true)))
        };
        ui.horizontal(buttons).inner
    };
    widgets::card(ui)
        .inner_margin(14)
        .show(ui, |ui| {
            ui.with_layout(egui::Layout::default(), content).inner
        })
        .inner
}
