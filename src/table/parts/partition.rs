//! Reads the `name=value` folders in which Hive and Spark keep a column's values.

use std::path::Path;

use percent_encoding::percent_decode_str;

/// What such a folder has for a null.
const NULLS: [&str; 2] = ["__HIVE_DEFAULT_PARTITION__", "NULL"];

/// Returns the columns and values that the folders right above a file give, outermost first.
pub fn columns_in(path: &Path) -> Vec<(String, String)> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let mut columns = Vec::new();
    for folder in path.ancestors().skip(1) {
        let folder = folder.file_name().unwrap_or_default().to_string_lossy();
        let Some((name, value)) = folder.split_once('=').filter(|(name, _)| !name.is_empty())
        else {
            break;
        };
        let value = if NULLS.contains(&value) { "" } else { value };
        columns.push((decoded(name), decoded(value)));
    }
    columns.reverse();
    columns
}
