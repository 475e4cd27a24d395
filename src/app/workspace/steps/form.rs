//! The form of one step. Each reads as a sentence, with a control for each thing to choose.

use std::collections::BTreeSet;

use egui::Ui;

use super::{Editing, StepSurroundings, fields, filter};
use crate::app::parts::widgets::drop_down;
use crate::reading::{Extract, Step};

const NO_COUNT: &str = "The number of characters must be a whole number, such as 8.";

/// Returns what is wrong with what is being typed, if anything is.
pub fn ui(
    ui: &mut Ui,
    step: &mut Step,
    editing: &mut Editing,
    columns: &[String],
    around: &StepSurroundings,
) -> Option<String> {
    let sentence = ui.horizontal_wrapped(|ui| {
        let fault = sentence_ui(ui, step, editing, columns, around);
        if let Some(target) = step.target_mut() {
            ui.label("into");
            fields::optional_word(ui, "New column", target, "same column");
        }
        fault
    });
    let mut fault = sentence.inner;
    if let Step::Translate { table, codes, .. } = step {
        fault = editing.codes.ui(ui, table, codes);
    }
    fault.map(str::to_owned)
}

fn sentence_ui(
    ui: &mut Ui,
    step: &mut Step,
    editing: &mut Editing,
    columns: &[String],
    around: &StepSurroundings,
) -> Option<&'static str> {
    let start = |ui: &mut Ui, words: &str, column: &mut String| {
        ui.label(words);
        fields::column(ui, "Column", column, columns);
    };
    match step {
        Step::KeepRows(test) => filter::ui(
            ui,
            "Keep the rows where",
            test,
            &mut editing.test,
            columns,
            around,
        ),
        Step::DropRows(test) => filter::ui(
            ui,
            "Drop the rows where",
            test,
            &mut editing.test,
            columns,
            around,
        ),
        Step::FillDown { column, .. } => start(ui, "Fill the blanks from above in", column),
        Step::DecodeUrl { column, .. } => start(ui, "Decode %20, + and the like in", column),
        Step::Translate { column, .. } => start(ui, "Translate", column),
        Step::Pad {
            column,
            width,
            with,
            ..
        } => {
            start(ui, "Pad", column);
            ui.label("with");
            let marks = ['0', '*', '_', *with].into_iter().collect::<BTreeSet<_>>();
            drop_down(
                ui,
                "Pad with",
                with,
                marks.into_iter().map(|mark| (mark, mark.to_string())),
            );
            ui.label("to a length of");
            return (!fields::number(ui, "Length", width, &mut editing.number)).then_some(NO_COUNT);
        }
        Step::Join {
            columns: joined,
            with,
            ..
        } => {
            ui.label("Join");
            fields::several_columns(ui, "and", joined, 1, columns);
            ui.label("with");
            fields::mark(ui, "Between the parts", with, "nothing");
        }
        Step::Extract(extract) => return extract_ui(ui, extract, &mut editing.number, columns),
        Step::Replace {
            column,
            text,
            pattern,
            with,
            ..
        } => {
            start(ui, "In", column);
            ui.label("replace");
            let mut is_pattern = pattern.is_some();
            let mut found = pattern.take().or(text.take()).unwrap_or_default();
            let ways = [
                (false, "the text".to_owned()),
                (true, "the pattern".to_owned()),
            ];
            drop_down(ui, "What to find", &mut is_pattern, ways);
            fields::word(ui, "Find", &mut found, "");
            *(if is_pattern { pattern } else { text }) = Some(found);
            ui.label("with");
            fields::word(ui, "Replace with", with, "nothing");
        }
        Step::Multiply { column, by, .. } => {
            start(ui, "Multiply", column);
            ui.label("by");
            let is_number = fields::number(ui, "Factor", by, &mut editing.number);
            return (!is_number).then_some("The factor must be a number, such as 0.01 for cents.");
        }
        Step::Add { plus, minus, .. } => {
            ui.label("Work out");
            fields::several_columns(ui, "plus", plus, 1, columns);
            fields::several_columns(ui, "minus", minus, 0, columns);
        }
    }
    None
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    First,
    Last,
    Before,
    After,
    Pattern,
}

fn extract_ui(
    ui: &mut Ui,
    extract: &mut Extract,
    typed: &mut Option<String>,
    columns: &[String],
) -> Option<&'static str> {
    let mut part = match extract {
        Extract { first: Some(_), .. } => Part::First,
        Extract { last: Some(_), .. } => Part::Last,
        Extract {
            before: Some(_), ..
        } => Part::Before,
        Extract { after: Some(_), .. } => Part::After,
        _ => Part::Pattern,
    };
    let mut count = extract.first.take().or(extract.last.take()).unwrap_or(1);
    let mut mark = extract
        .before
        .take()
        .or(extract.after.take())
        .or(extract.pattern.take())
        .unwrap_or_default();

    ui.label("From");
    fields::column(ui, "Column", &mut extract.column, columns);
    ui.label("take");
    let parts = [
        (Part::First, "the first"),
        (Part::Last, "the last"),
        (Part::Before, "the text before"),
        (Part::After, "the text after"),
        (Part::Pattern, "what fits the pattern"),
    ];
    drop_down(
        ui,
        "Part to take",
        &mut part,
        parts.map(|(part, label)| (part, label.to_owned())),
    );
    let mut is_number = true;
    if matches!(part, Part::First | Part::Last) {
        is_number = fields::number(ui, "Number of characters", &mut count, typed);
        ui.label("characters");
    } else {
        fields::word(
            ui,
            "Mark",
            &mut mark,
            if part == Part::Pattern {
                r"INV-(\d+)"
            } else {
                "-"
            },
        );
    }
    match part {
        Part::First => extract.first = Some(count),
        Part::Last => extract.last = Some(count),
        Part::Before => extract.before = Some(mark),
        Part::After => extract.after = Some(mark),
        Part::Pattern => extract.pattern = Some(mark),
    }
    (!is_number).then_some(NO_COUNT)
}
