//! The kinds of field that hold an option, and how each is read from text and written back.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use jiff::civil::Date;

/// A borrowed field of a struct of options.
pub(crate) trait Field {
    fn form(&self) -> Form;

    /// Takes one value of the flag. For a switch, the value is empty.
    fn read(&mut self, value: &OsStr) -> Result<(), Expected>;

    /// Returns the values that [`Field::read`] would need to get from the default to the field as
    /// it is now. A switch that is on has one.
    fn values(&self) -> Vec<String>;

    /// Returns the field as it is now, for people.
    fn in_words(&self) -> Vec<String> {
        self.values()
    }
}

/// What a flag takes.
pub(crate) enum Form {
    /// Nothing: it is given or it is not.
    Switch,
    /// One value.
    Single,
    /// One path.
    Path,
    /// One value each time that it is given.
    Repeated,
    /// Any of these words, with commas between them.
    Choices(Vec<PossibleValue>),
}

/// What a value that was refused should have been, such as "a date".
#[derive(Debug)]
pub(crate) struct Expected(pub String);

/// A type that reads back from the text that it displays.
pub(crate) trait Value: FromStr + Display {
    /// What its text must be, for a message.
    const EXPECTED: &'static str;
}

impl Value for String {
    const EXPECTED: &'static str = "text";
}

impl Value for Date {
    const EXPECTED: &'static str = "a date such as 2026-01-31";
}

pub(crate) fn text_of(value: &OsStr) -> Result<&str, Expected> {
    value
        .to_str()
        .ok_or_else(|| Expected("text in UTF-8".into()))
}

pub(crate) fn parse<T: Value>(text: &str) -> Result<T, Expected> {
    text.parse().map_err(|_| Expected(T::EXPECTED.into()))
}

impl Field for &mut bool {
    fn form(&self) -> Form {
        Form::Switch
    }

    fn read(&mut self, _: &OsStr) -> Result<(), Expected> {
        **self = true;
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        if **self {
            vec!["yes".into()]
        } else {
            Vec::new()
        }
    }
}

impl<T: Value> Field for &mut Option<T> {
    fn form(&self) -> Form {
        Form::Single
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        **self = Some(parse(text_of(value)?)?);
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.iter().map(T::to_string).collect()
    }
}

impl Field for &mut Vec<String> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        self.push(text_of(value)?.to_owned());
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.to_vec()
    }
}

/// One variant of an enum, by its name or an alias, in upper or lower case.
pub(crate) struct Choice<'a, T>(pub &'a mut Option<T>);

impl<T: ValueEnum> Field for Choice<'_, T> {
    fn form(&self) -> Form {
        Form::Single
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        *self.0 = Some(variant_named(value)?);
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.0.iter().filter_map(name_of).collect()
    }
}

/// Any number of an enum's variants, one for each time that the flag is given.
pub(crate) struct RepeatedChoice<'a, T>(pub &'a mut Vec<T>);

impl<T: ValueEnum + PartialEq> Field for RepeatedChoice<'_, T> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        let variant = variant_named(value)?;
        if !self.0.contains(&variant) {
            self.0.push(variant);
        }
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.0.iter().filter_map(name_of).collect()
    }
}

fn variant_named<T: ValueEnum>(value: &OsStr) -> Result<T, Expected> {
    let ignore_case = true;
    T::from_str(text_of(value)?, ignore_case).map_err(|_| {
        let names: Vec<String> = T::value_variants().iter().filter_map(name_of).collect();
        Expected(format!("one of: {}", names.join(", ")))
    })
}

/// Returns the word that a flag takes for this variant.
pub(crate) fn name_of(variant: &impl ValueEnum) -> Option<String> {
    Some(variant.to_possible_value()?.get_name().to_owned())
}

/// A file or a folder.
pub(crate) struct FilePath<'a>(pub &'a mut Option<PathBuf>);

impl Field for FilePath<'_> {
    fn form(&self) -> Form {
        Form::Path
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        *self.0 = Some(value.into());
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        self.0.iter().map(|path| path_argument(path)).collect()
    }

    /// A report is passed around, so it shows the name and not the user's folders.
    fn in_words(&self) -> Vec<String> {
        let Some(path) = self.0.as_ref() else {
            return Vec::new();
        };
        let name = path.file_name().unwrap_or(path.as_os_str());
        vec![name.display().to_string()]
    }
}

/// Spells a path so that a command cannot take it for a flag.
pub(crate) fn path_argument(path: &Path) -> String {
    let text = path.display().to_string();
    if text.starts_with('-') && text != "-" {
        format!("./{text}")
    } else {
        text
    }
}

/// Values by name, each given as `NAME=VALUE`.
pub(crate) struct Pairs<'a, T> {
    pub pairs: &'a mut BTreeMap<String, T>,
    /// Words one name and its value for people.
    pub in_words: fn(&str, &T) -> String,
}

impl<T: Value> Field for Pairs<'_, T> {
    fn form(&self) -> Form {
        Form::Repeated
    }

    fn read(&mut self, value: &OsStr) -> Result<(), Expected> {
        for (name, text) in assignments(text_of(value)?)? {
            self.pairs.insert(name.to_owned(), parse(text)?);
        }
        Ok(())
    }

    fn values(&self) -> Vec<String> {
        let pairs = self.pairs.iter();
        pairs
            .map(|(name, value)| format!("{name}={value}"))
            .collect()
    }

    fn in_words(&self) -> Vec<String> {
        let pairs = self.pairs.iter();
        pairs
            .map(|(name, value)| (self.in_words)(name, value))
            .collect()
    }
}

/// Splits `a=b`, or several such as `a=b,c=d`, into names and values.
pub(crate) fn assignments(text: &str) -> Result<Vec<(&str, &str)>, Expected> {
    // With only one `=`, a comma is part of the name or of the value.
    let parts = if text.matches('=').count() > 1 {
        text.split(',').collect()
    } else {
        vec![text]
    };
    let mut assignments = Vec::new();
    for part in parts {
        let Some((name, value)) = part.split_once('=') else {
            return Err(Expected("the form NAME=VALUE".into()));
        };
        assignments.push((name.trim(), value.trim()));
    }
    Ok(assignments)
}
