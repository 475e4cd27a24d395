//! The proof and the ages of the open items, beside the rows.

use egui::{Align, Layout, RichText, Ui};
use jiff::civil::Date;

use crate::app::parts::chart::{self, Bar};
use crate::app::parts::widgets;
use crate::app::theme::sizes::control::FIELD_WIDTH;
use crate::app::theme::{GAP, palette};
use crate::app::workspace::Workspace;
use crate::job::Task;
use crate::options::Value;
use crate::task::matching::{
    Figure, ItemSide, Match, MatchStatus, MatchSummary, Names, Proof, TypedBalance, TypedBalances,
};
use crate::value::Currency;
use crate::value::words::counted;

// The lines are closer than elsewhere, so that the whole proof is in sight at once.
const LINE_HEIGHT: f32 = 16.0;
const LINE_GAP: f32 = 3.0;
const BALANCE_FIELD_WIDTH: f32 = 130.0;

/// The options that are set here. The match runs again when they change, as it does for rules.
#[derive(Clone, Default, PartialEq)]
pub struct ProofSettings {
    closing: TypedBalances,
    entity: Option<String>,
    account: Option<String>,
    period_end: Option<Date>,
}

impl ProofSettings {
    pub fn of(task: &Task) -> ProofSettings {
        let Task::Match(options) = task else {
            return ProofSettings::default();
        };
        ProofSettings {
            closing: options.closing.clone(),
            entity: options.entity.clone(),
            account: options.account.clone(),
            period_end: options.period_end,
        }
    }

    pub fn put_in(self, task: &mut Task) {
        if let Task::Match(options) = task {
            options.closing = self.closing;
            options.entity = self.entity;
            options.account = self.account;
            options.period_end = self.period_end;
        }
    }
}

/// Returns the position of the age band whose bar was clicked.
pub fn ui(
    ui: &mut Ui,
    summary: &MatchSummary,
    selected_band: Option<usize>,
    workspace: &mut Workspace,
) -> Option<usize> {
    ui.spacing_mut().item_spacing.y = LINE_GAP;
    let Task::Match(options) = &mut workspace.job.task else {
        return None;
    };
    widgets::split_row(
        ui,
        options,
        |ui, _| {
            widgets::strong(ui, "Closing balances");
        },
        |ui, options| {
            widgets::popup(ui, "Heading…", |ui| heading_ui(ui, options, summary));
        },
    );
    let has_several = summary.proofs.len() > 1;
    for proof in &summary.proofs {
        if has_several {
            widgets::strong(ui, proof.currency_name());
        }
        for side in ItemSide::BOTH {
            balance_ui(ui, options, side, proof, has_several);
        }
        ui.add_space(GAP);
        ui.scope(|ui| proof_ui(ui, proof));
        ui.add_space(GAP);
    }

    ui.spacing_mut().interact_size.y = LINE_HEIGHT;
    let band = ages_ui(ui, summary, selected_band);
    if summary.rows[&MatchStatus::Suggested] > 0 {
        widgets::weak(ui, "Suggestions count as open.");
    }
    for sentence in summary.carry_sentences() {
        widgets::weak(ui, sentence);
    }
    band
}

fn heading_ui(ui: &mut Ui, options: &mut Match, summary: &MatchSummary) {
    widgets::weak(ui, "These stand at the top of the statement.");
    let last_date = summary.as_of.map(|date| date.to_string());
    widgets::form(ui, "heading", |ui| {
        optional_row(ui, "Entity", &mut options.entity, "from the ledger");
        optional_row(ui, "Account", &mut options.account, "from the bank's file");
        let hint = last_date.as_deref().unwrap_or("2026-01-31");
        optional_row(ui, "Period end", &mut options.period_end, hint);
    });
}

/// An empty field takes the default.
fn optional_row<T: Value>(ui: &mut Ui, label: &str, value: &mut Option<T>, hint: &str) {
    let shown = value.as_ref().map(T::to_string).unwrap_or_default();
    let parse = |text: &str| match text {
        "" => Ok(None),
        _ => text
            .parse()
            .map(Some)
            .map_err(|_| format!("Type {}.", T::EXPECTED)),
    };
    let typed = widgets::form_row(ui, label, |ui| {
        widgets::parsed_field(ui, label, &shown, hint, FIELD_WIDTH, parse)
    });
    if let Some(typed) = typed {
        *value = typed;
    }
}

/// Draws the field for a closing balance. While it is empty, it shows the file's own.
fn balance_ui(ui: &mut Ui, options: &mut Match, side: ItemSide, proof: &Proof, has_several: bool) {
    let label = Names::of(side).closing;
    let mut name = format!("Type the {}", label.to_lowercase());
    let mut currency = Currency::UNSTATED;
    if has_several {
        name += &format!(", {}", proof.currency_name());
        currency = proof.currency;
    }
    let is_this_one = |typed: &TypedBalance| {
        !has_several
            || typed.currency == currency
            || typed.currency.can_mean(currency)
            || (typed.currency == Currency::UNSTATED && proof.closing[side] == Some(typed.amount))
    };
    let typed = options
        .closing
        .of(side)
        .iter()
        .find(|typed| is_this_one(typed));
    let shown = typed.map(|typed| {
        let amount = proof.currency.with_decimals(typed.amount).grouped();
        match (proof.currency, typed.currency) {
            (Currency::UNSTATED, named) if named != Currency::UNSTATED => {
                format!("{amount} {named}")
            }
            _ => amount,
        }
    });
    let hint = proof.closing[side].map_or("type it".to_owned(), |known| known.grouped());

    let parse = |text: &str| {
        let mut closing = options.closing.clone();
        closing.of_mut(side).retain(|typed| !is_this_one(typed));
        let parsed = TypedBalance::read(text, side).ok();
        let mut parsed = parsed.filter(|typed| typed.may_be_in(proof.currency));
        if let Some(typed) = parsed.as_mut().filter(|_| has_several) {
            typed.currency = currency;
        }
        closing.of_mut(side).extend(parsed);
        let is_at_odds = !has_several && closing.are_in_two_currencies(proof.currency);
        if !text.is_empty() && (parsed.is_none() || is_at_odds) {
            return Err(
                "Type an amount, such as -1,204.10. Both sides need the same currency.".to_owned(),
            );
        }
        Ok(closing)
    };
    let mut typed = None;
    widgets::split_row(
        ui,
        &mut typed,
        |ui, _| {
            widgets::weak_line(ui, side.title());
        },
        |ui, typed| {
            let shown = shown.as_deref().unwrap_or_default();
            *typed = widgets::parsed_field(ui, &name, shown, &hint, BALANCE_FIELD_WIDTH, parse);
        },
    );
    if let Some(closing) = typed {
        options.closing = closing;
    }
}

fn proof_ui(ui: &mut Ui, proof: &Proof) {
    ui.spacing_mut().interact_size.y = LINE_HEIGHT;
    let text = ui.visuals().strong_text_color();
    for side in ItemSide::BOTH {
        let half = &proof.halves[side];
        for term in half.terms() {
            line_ui(ui, &term, None);
        }
        line_ui(ui, &half.adjusted, Some(text));
        ui.add_space(LINE_GAP);
    }
    let colour = match (proof.remainder.amount.is_zero(), proof.is_of_balances()) {
        (false, _) => palette(ui).loss,
        (true, true) => palette(ui).good,
        (true, false) => text,
    };
    line_ui(ui, &proof.remainder, Some(colour));
    for remark in &proof.remarks {
        widgets::weak(ui, remark);
    }
}

/// Draws the figure first, at the right, so that it is the label that is cut if they do not fit.
/// A total has a colour.
fn line_ui(ui: &mut Ui, figure: &Figure, total_colour: Option<egui::Color32>) {
    let size = egui::vec2(ui.available_width(), LINE_HEIGHT);
    let amount = figure.amount.grouped();
    let mut text = RichText::new(&amount);
    if let Some(colour) = total_colour {
        text = text.color(colour);
    }
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Min), |ui| {
        ui.add(egui::Label::new(text).wrap())
            .accessible_name(format!("{}: {amount}", figure.name));
        ui.with_layout(Layout::left_to_right(Align::Min), |ui| match total_colour {
            Some(_) => widgets::strong(ui, figure.name),
            None => widgets::weak_line(ui, figure.name),
        });
    });
}

fn ages_ui(ui: &mut Ui, summary: &MatchSummary, selected_band: Option<usize>) -> Option<usize> {
    let mut bars = Vec::new();
    let mut band_of_bar = Vec::new();
    for (position, band) in summary.ages.iter().enumerate() {
        if band.rows == 0 {
            continue;
        }
        bars.push(Bar {
            label: format!("{}, {}", band.age, counted(band.rows, "item")),
            size: band.gross.largest().to_f64(),
            figure: band.gross.brief(),
            colour: palette(ui).accent,
            selected: selected_band == Some(position),
        });
        band_of_bar.push(position);
    }
    let clicked = chart::horizontal_bars(ui, "Open items by age", &bars, None)?;
    Some(band_of_bar[clicked])
}
