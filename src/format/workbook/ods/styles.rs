//! The styles of an `.ods`. Its number styles are turned into the codes that `.xlsx` has.

use std::collections::{HashMap, HashSet};

use super::xml::{Element, Xml};
use crate::error::Result;
use crate::format::workbook::format_code::MOST_CODE_CHARACTERS;
use crate::format::workbook::number_format::NumberFormat;

/// Styles inherit through no more parents than this, which also ends a circle of them.
const MOST_PARENTS: usize = 16;

#[derive(Default)]
pub struct Styles {
    cell_styles: HashMap<String, CellStyle>,
    number_styles: HashMap<String, NumberStyle>,
    hidden_sheet_styles: HashSet<String>,
}

struct CellStyle {
    parent: Option<String>,
    number_style: Option<String>,
}

#[derive(Default)]
struct NumberStyle {
    /// The section for the numbers that no branch takes.
    code: String,
    branches: Vec<Branch>,
}

/// Another number style, which applies under a condition such as `>=0`.
struct Branch {
    condition: String,
    number_style: String,
}

impl Styles {
    /// Takes in the element that has just started, if it is a style.
    pub fn add(&mut self, element: &Element, xml: &mut Xml) -> Result<()> {
        let Some(name) = element.attribute("style:name") else {
            return Ok(());
        };
        match element.name() {
            "number:number-style"
            | "number:currency-style"
            | "number:percentage-style"
            | "number:text-style" => {
                let style = read_number_style(element, xml)?;
                self.number_styles.insert(name, style);
            }
            "style:style" => match element.attribute("style:family").as_deref() {
                Some("table-cell") => {
                    let style = CellStyle {
                        parent: element.attribute("style:parent-style-name"),
                        number_style: element.attribute("style:data-style-name"),
                    };
                    self.cell_styles.insert(name, style);
                }
                Some("table") if hides_sheet(xml)? => {
                    self.hidden_sheet_styles.insert(name);
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    pub fn hides(&self, sheet: &Element) -> bool {
        let style = sheet.attribute("table:style-name");
        style.is_some_and(|style| self.hidden_sheet_styles.contains(&style))
    }

    /// Returns the format of each cell style that has one.
    pub fn formats(&self) -> HashMap<String, NumberFormat> {
        let mut formats = HashMap::new();
        for name in self.cell_styles.keys() {
            if let Some(style) = self.number_style_of(name) {
                formats.insert(name.clone(), NumberFormat::parse(&self.whole_code(style)));
            }
        }
        formats
    }

    fn number_style_of(&self, cell_style: &str) -> Option<&NumberStyle> {
        let mut style = self.cell_styles.get(cell_style)?;
        for _ in 0..MOST_PARENTS {
            if let Some(name) = &style.number_style {
                return self.number_styles.get(name);
            }
            style = self.cell_styles.get(style.parent.as_ref()?)?;
        }
        None
    }

    fn whole_code(&self, style: &NumberStyle) -> String {
        let mut code = String::new();
        for branch in &style.branches {
            if let Some(other) = self.number_styles.get(&branch.number_style) {
                code += &format!("[{}]{};", branch.condition, other.code);
            }
        }
        code + &style.code
    }
}

fn hides_sheet(xml: &mut Xml) -> Result<bool> {
    let depth = xml.depth();
    while let Some(properties) = xml.next_element_within(depth)? {
        if properties.attribute("table:display").as_deref() == Some("false") {
            return Ok(true);
        }
    }
    Ok(false)
}

fn read_number_style(element: &Element, xml: &mut Xml) -> Result<NumberStyle> {
    let is_percentage = element.name() == "number:percentage-style";
    let depth = xml.depth();
    let mut style = NumberStyle::default();
    while let Some(part) = xml.next_element_within(depth)? {
        match part.name() {
            "number:number" => style.code += &digits_code(&part, xml)?,
            "number:scientific-number" | "number:fraction" => style.code += "0E+0",
            "number:text-content" => style.code += "@",
            "number:currency-symbol" => style.code += &format!("[${}]", xml.text()?),
            "number:text" if is_percentage => {
                style.code += &literal_code(&xml.text()?).replace('%', "\"%\"");
            }
            "number:text" => style.code += &literal_code(&xml.text()?),
            "style:map" => {
                let condition = part.attribute("style:condition").unwrap_or_default();
                style.branches.push(Branch {
                    condition: condition.replace("value()", "").replace("!=", "<>"),
                    number_style: part.attribute("style:apply-style-name").unwrap_or_default(),
                });
            }
            _ => {}
        }
    }
    Ok(style)
}

fn literal_code(text: &str) -> String {
    format!("\"{}\"", text.replace('"', r#""\"""#))
}

/// Returns the code for a `number:number`, with any text that stands among its digits.
fn digits_code(number: &Element, xml: &mut Xml) -> Result<String> {
    let count = |element: &Element, name| {
        let count = element.count(name)? as usize;
        Some(count.min(MOST_CODE_CHARACTERS))
    };
    // The digits before the point, from the right.
    let mut slots = vec!["0".to_owned(); count(number, "number:min-integer-digits").unwrap_or(0)];
    if slots.is_empty() {
        slots.push("#".to_owned());
    }
    let depth = xml.depth();
    while let Some(embedded) = xml.next_element_within(depth)? {
        if let Some(digits_after) = count(&embedded, "number:position") {
            slots.resize(slots.len().max(digits_after + 1), "#".to_owned());
            slots[digits_after] += &literal_code(&xml.text()?);
        }
    }
    if number.attribute("number:grouping").as_deref() == Some("true") {
        slots.push("#,".to_owned());
    }
    slots.reverse();
    let mut code = slots.concat();

    let most_decimals = count(number, "number:decimal-places").unwrap_or(0);
    let least_decimals = count(number, "number:min-decimal-places").unwrap_or(most_decimals);
    if most_decimals > 0 {
        code += &format!(".{:#<most_decimals$}", "0".repeat(least_decimals));
    }
    if number
        .count("number:display-factor")
        .is_some_and(|factor| factor > 1)
    {
        code.push(',');
    }
    Ok(code)
}
