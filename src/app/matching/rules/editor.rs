//! The form for one matching rule.

use egui::{Checkbox, Ui};

use super::{page_ui, scrolling};
use crate::app::parts::widgets::{self, drop_down, form, form_row, text_field};
use crate::app::theme::palette;
use crate::app::theme::sizes::control::SHORT_FIELD_WIDTH;
use crate::job::Survey;
use crate::task::matching::{ColumnPair, ItemSide, MatchRule, RuleGrouping};
use crate::value::Amount;

const TEXT_WIDTH: f32 = 300.0;
/// A new rule starts with a limit, as one without any would pair rows that are a year apart.
const DAYS_OF_NEW_RULE: u16 = 5;

pub struct Editor {
    /// The place of the rule that it replaces.
    pub position: Option<usize>,
    /// All but its numbers, which are held as typed.
    rule: MatchRule,
    days: String,
    tolerance: String,
    percent: String,
}

pub enum Ending {
    Kept(MatchRule),
    Cancelled,
}

impl Editor {
    pub fn for_new_rule() -> Editor {
        let rule = MatchRule {
            days: Some(DAYS_OF_NEW_RULE),
            ..MatchRule::default()
        };
        Editor::of(&rule, None)
    }

    pub fn of(rule: &MatchRule, position: Option<usize>) -> Editor {
        let unless_zero = |amount: Amount| {
            if amount.is_zero() {
                return String::new();
            }
            amount.to_string()
        };
        Editor {
            position,
            days: rule.days.map(|days| days.to_string()).unwrap_or_default(),
            tolerance: unless_zero(rule.tolerance),
            percent: unless_zero(rule.percent),
            rule: rule.clone(),
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, survey: &Survey) -> Option<Ending> {
        let title = match self.position {
            Some(position) => format!("Rule {}", position + 1),
            None => "New rule".to_owned(),
        };
        ui.horizontal(|ui| ui.heading(title));
        page_ui(ui, |ui| {
            widgets::bottom_panel("rule in words").show(ui, |ui| match self.finished() {
                Ok(rule) => widgets::weak(ui, format!("{}.", rule.in_words())),
                Err(fault) => ui.colored_label(palette(ui).loss, fault),
            });
            scrolling("rule").show(ui, |ui| form(ui, "rule", |ui| self.form_ui(ui, survey)));
        });
        let finished = self.finished().ok();
        let buttons = ui.horizontal(|ui| {
            let is_kept = widgets::primary(ui, "Keep this rule", finished.is_some()).clicked();
            if ui.button("Cancel").clicked() {
                return Some(Ending::Cancelled);
            }
            finished.filter(|_| is_kept).map(Ending::Kept)
        });
        buttons.inner
    }

    /// Returns the rule as it now stands, or a sentence on what is wrong with it.
    fn finished(&self) -> Result<MatchRule, String> {
        let mut rule = self.rule.clone();
        let is_unchosen = |pair: &ColumnPair| pair.bank.is_empty() || pair.ledger.is_empty();
        if rule.columns.iter().any(is_unchosen) {
            return Err("Choose a column of the bank's and one of the ledger's.".into());
        }
        rule.per_day &= rule.group != RuleGrouping::None;
        rule.days = match self.days.trim() {
            "" => None,
            days => Some(days.parse().or(Err("Days apart is a whole number."))?),
        };
        rule.tolerance = amount_in(&self.tolerance).ok_or("Write the amount as in 2.50.")?;
        rule.percent = amount_in(self.percent.trim().trim_end_matches('%'))
            .ok_or("Write the percentage as in 1.5.")?;
        rule.check().map_err(|fault| format!("A rule {fault}."))?;
        Ok(rule)
    }

    fn form_ui(&mut self, ui: &mut Ui, survey: &Survey) {
        let rule = &mut self.rule;
        form_row(ui, "Name", |ui| {
            let hint = "Such as Card payouts";
            text_field(ui, &mut rule.name, "Name of the rule", hint, TEXT_WIDTH)
        });
        form_row(ui, "Match", |ui| ui.horizontal(|ui| grouping_ui(ui, rule)));
        column_rows(ui, &mut rule.columns, survey);
        form_row(ui, "Only bank rows with", |ui| {
            let name = "Words in the bank's row";
            text_field(ui, &mut rule.bank_contains, name, "Any text", TEXT_WIDTH)
        });
        form_row(ui, "Only ledger rows with", |ui| {
            let name = "Words in the ledger's row";
            text_field(ui, &mut rule.ledger_contains, name, "Any text", TEXT_WIDTH)
        });
        form_row(ui, "Dates apart, up to", |ui| {
            ui.horizontal(|ui| {
                number_ui(ui, &mut self.days, "Days that the rule allows", "any");
                ui.label("days");
            })
        });
        form_row(ui, "Amounts apart, up to", |ui| {
            ui.horizontal(|ui| {
                number_ui(ui, &mut self.tolerance, "Amount that the rule allows", "0");
                ui.label("or");
                number_ui(ui, &mut self.percent, "Percent that the rule allows", "0");
                ui.label("% of the ledger's amount");
            })
        });
        form_row(ui, "When rows fit", |ui| {
            ui.horizontal(|ui| {
                ui.radio_value(&mut rule.suggest, false, "Match them");
                ui.radio_value(&mut rule.suggest, true, "Suggest them to me");
            })
        });
    }
}

/// An empty field means 0.
fn amount_in(text: &str) -> Option<Amount> {
    match text.trim() {
        "" => Some(Amount::ZERO),
        text => text.parse().ok(),
    }
}

fn number_ui(ui: &mut Ui, text: &mut String, name: &str, hint: &str) {
    text_field(ui, text, name, hint, SHORT_FIELD_WIDTH);
}

fn grouping_ui(ui: &mut Ui, rule: &mut MatchRule) {
    let groupings = [RuleGrouping::None, RuleGrouping::Ledger, RuleGrouping::Bank];
    let choices = groupings.map(|grouping| (grouping, grouping.words().to_owned()));
    drop_down(ui, "What the rule matches", &mut rule.group, choices);
    let per_day = Checkbox::new(&mut rule.per_day, "A total for each day");
    ui.add_visible(rule.group != RuleGrouping::None, per_day);
}

fn column_rows(ui: &mut Ui, pairs: &mut Vec<ColumnPair>, survey: &Survey) {
    const LABEL: &str = "Where these agree";
    let mut removed = None;
    for (position, pair) in pairs.iter_mut().enumerate() {
        form_row(ui, if position == 0 { LABEL } else { "" }, |ui| {
            let row = ui.horizontal(|ui| pair_ui(ui, pair, position + 1, survey));
            if row.inner {
                removed = Some(position);
            }
        });
    }
    if let Some(position) = removed {
        pairs.remove(position);
    }
    form_row(ui, if pairs.is_empty() { LABEL } else { "" }, |ui| {
        if ui.button("Add a pair of columns").clicked() {
            pairs.push(ColumnPair::default());
        }
    });
}

/// Returns whether the user wants the pair removed.
fn pair_ui(ui: &mut Ui, pair: &mut ColumnPair, number: usize, survey: &Survey) -> bool {
    column_ui(ui, &mut pair.bank, ItemSide::Bank, number, survey);
    ui.label("=");
    column_ui(ui, &mut pair.ledger, ItemSide::Ledger, number, survey);
    let name = format!("Remove: pair {number}");
    ui.button("Remove").accessible_name(name).clicked()
}

fn column_ui(ui: &mut Ui, chosen: &mut String, side: ItemSide, number: usize, survey: &Survey) {
    let table = survey.opened(side.source()).map(|opened| &opened.table);
    let names = table.map(|table| table.column_names()).unwrap_or_default();
    let label_of = |name: &str| format!("{}: {name}", side.title());
    let mut choices = Vec::new();
    if chosen.is_empty() {
        choices.push((String::new(), format!("{} column…", side.title())));
    } else if table.is_some_and(|table| table.find(chosen).is_none()) {
        choices.push((chosen.clone(), label_of(chosen) + " (not in the file)"));
    } else if !names.contains(chosen) {
        choices.push((chosen.clone(), label_of(chosen)));
    }
    for name in names {
        let label = label_of(&name);
        choices.push((name, label));
    }
    let name = format!("Column {number} of the {}", side.name());
    drop_down(ui, &name, chosen, choices);
}
