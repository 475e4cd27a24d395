//! The dialog for what makes a match better each month: rules, categories and learned names.

mod categories;
mod editor;
mod learned;
mod list;

use egui::{ScrollArea, Ui, Vec2, vec2};

use crate::app::parts::widgets;
use crate::job::{Survey, Task};
use crate::task::matching::{CategoryRule, Lesson, MatchRule};
use editor::{Editor, Ending};

/// It is the same on every page, so that the tabs stay where they are, and fits the least window.
const PAGE_SIZE: Vec2 = vec2(700.0, 350.0);

/// The rules of both kinds that a job has.
#[derive(Clone, Default, PartialEq)]
pub struct JobRules {
    matching: Vec<MatchRule>,
    categories: Vec<CategoryRule>,
}

impl JobRules {
    pub fn of(task: &Task) -> JobRules {
        let Task::Match(options) = task else {
            return JobRules::default();
        };
        JobRules {
            matching: options.rules.clone(),
            categories: options.categories.clone(),
        }
    }

    pub fn put_in(self, task: &mut Task) {
        if let Task::Match(options) = task {
            options.rules = self.matching;
            options.categories = self.categories;
        }
    }

    /// Adds a category rule at the top, where no older and wider one can hide it.
    pub fn add_category(&mut self, rule: CategoryRule) {
        self.categories.retain(|older| !older.has_lines_of(&rule));
        self.categories.insert(0, rule);
    }

    /// Returns whether these lines have this category by a rule already.
    pub fn has_category(&self, rule: &CategoryRule) -> bool {
        let mut known = self.categories.iter();
        known.any(|known| known.has_lines_of(rule) && known.category == rule.category)
    }
}

/// What the dialog shows of a result.
#[derive(Clone, Copy)]
pub struct ResultFacts<'a> {
    pub lessons: &'a [Lesson],
    /// It is empty while the result is of other rules.
    pub matches_by_rule: &'a [u64],
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Rules,
    Categories,
    Learned,
}

#[derive(Default)]
pub struct RulesDialog {
    is_open: bool,
    page: Page,
    /// The rule that is being written. It takes the place of the pages.
    editor: Option<Editor>,
}

impl RulesDialog {
    pub fn button_ui(&mut self, ui: &mut Ui) {
        let hint = "Your own matching rules, categories, and the names that this job has learned";
        if ui.button("Rules…").on_hover_text(hint).clicked() {
            self.is_open = true;
        }
    }

    /// Edits `rules` if it is open, and returns a lesson that the user wants forgotten.
    pub fn ui(
        &mut self,
        ui: &Ui,
        rules: &mut JobRules,
        result: Option<ResultFacts>,
        survey: &Survey,
    ) -> Option<Lesson> {
        if !self.is_open {
            return None;
        }
        let was_editing = self.editor.is_some();
        let shown = widgets::modal(ui, "Rules").show(ui.ctx(), |ui| {
            ui.set_width(PAGE_SIZE.x);
            if was_editing {
                self.editor_ui(ui, &mut rules.matching, survey);
                return None;
            }
            self.pages_ui(ui, rules, result)
        });
        // A stray click beside the dialog must not lose a rule that is half written.
        let is_stray_click = was_editing && shown.backdrop_response.clicked();
        if shown.should_close() && !is_stray_click {
            self.is_open = self.editor.take().is_some();
        }
        shown.inner
    }

    fn editor_ui(&mut self, ui: &mut Ui, rules: &mut Vec<MatchRule>, survey: &Survey) {
        let Some(editor) = &mut self.editor else {
            return;
        };
        let position = editor.position;
        match editor.ui(ui, survey) {
            None => return,
            Some(Ending::Cancelled) => {}
            Some(Ending::Kept(rule)) => match position.and_then(|at| rules.get_mut(at)) {
                Some(old) => *old = rule,
                None => rules.push(rule),
            },
        }
        self.editor = None;
    }

    fn pages_ui(
        &mut self,
        ui: &mut Ui,
        rules: &mut JobRules,
        result: Option<ResultFacts>,
    ) -> Option<Lesson> {
        let lessons = result.map(|result| result.lessons);
        let matches_by_rule = result.map_or(&[][..], |result| result.matches_by_rule);
        // A page is drawn once more as it is left, to take what was being typed in it.
        let page = self.page;
        let tabs = [
            (Page::Rules, "Matching rules", Some(rules.matching.len())),
            (Page::Categories, "Categories", Some(rules.categories.len())),
            (Page::Learned, "Learned names", lessons.map(<[_]>::len)),
        ];
        ui.horizontal(|ui| {
            for (page, title, count) in tabs {
                let label = match count {
                    Some(count) => format!("{title} ({count})"),
                    None => title.to_owned(),
                };
                ui.selectable_value(&mut self.page, page, label);
            }
        });
        let mut forgotten = None;
        page_ui(ui, |ui| match page {
            Page::Rules => self.editor = list::ui(ui, &mut rules.matching, matches_by_rule),
            Page::Categories => categories::ui(ui, &mut rules.categories),
            Page::Learned => forgotten = learned::ui(ui, lessons),
        });
        widgets::split_row(
            ui,
            self,
            |ui, dialog| {
                if widgets::primary(ui, "Done", true).clicked() {
                    dialog.is_open = false;
                }
            },
            |ui, dialog| {
                if page == Page::Rules && ui.button("Add a rule…").clicked() {
                    dialog.editor = Some(Editor::for_new_rule());
                }
            },
        );
        forgotten
    }
}

/// Draws the part of the dialog between its title and its buttons.
fn page_ui(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.separator();
    ui.allocate_ui(PAGE_SIZE, |ui| {
        ui.set_min_size(PAGE_SIZE);
        content(ui);
    });
    ui.separator();
}

/// Returns an area that fills the rest of a page.
fn scrolling(name: &str) -> ScrollArea {
    ScrollArea::vertical().id_salt(name).auto_shrink(false)
}
