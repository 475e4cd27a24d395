//! The lines of a printed result that are no rows.

/// The marks that draw a rule, and those that stand where it meets the edge of a column.
pub const STROKES: [char; 3] = ['-', '─', '═'];
pub const JOINTS: [char; 18] = [
    '+', '|', '┌', '┬', '┐', '├', '┼', '┤', '└', '┴', '┘', '╭', '╮', '╰', '╯', '╞', '╪', '╡',
];

/// Returns whether a line is nothing but a border, such as `+----+` or `---  ----`.
pub fn is_rule(line: &str) -> bool {
    let is_drawn = |mark: char| STROKES.contains(&mark) || JOINTS.contains(&mark) || mark == ' ';
    line.chars().all(is_drawn) && line.matches(STROKES).count() >= 2
}

/// Returns the count of `(2 rows)`, `2 rows in set (0.00 sec)`, `Empty set` and their like.
pub fn stated_rows(line: &str) -> Option<u64> {
    const WORDS_FOR_ROWS: [&str; 12] = [
        "row", "rows", "Zeile", "Zeilen", "ligne", "lignes", "fila", "filas", "riga", "righe",
        "linha", "linhas",
    ];
    if line == "Empty set" || line.starts_with("Empty set (") || line.starts_with("Empty set, ") {
        return Some(0);
    }
    let mut words = line.strip_prefix('(').unwrap_or(line).split_whitespace();
    let count = words.next()?.parse().ok()?;
    let noun = words.next()?.trim_end_matches(')');
    WORDS_FOR_ROWS.contains(&noun).then_some(count)
}

/// Returns whether a line starts with a database client's prompt, such as `mysql>` or `shop=#`.
pub fn is_prompt(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or(line);
    let is_psql = ["=#", "=>", "-#", "->"]
        .iter()
        .any(|ending| first_word.ends_with(ending));
    is_psql || matches!(first_word, "mysql>" | "sqlite>" | "MariaDB" | "D")
}

/// Returns whether a line is something that a client says around its results.
pub fn is_chatter(line: &str) -> bool {
    const STARTS: [&str; 5] = [
        "Time: ",
        "Timing is ",
        "Pager usage is ",
        "Run Time: ",
        "mysql: [Warning]",
    ];
    let is_command_tag = matches!(line, "SET" | "BEGIN" | "COMMIT" | "Bye");
    is_command_tag || is_prompt(line) || STARTS.iter().any(|start| line.starts_with(start))
}
