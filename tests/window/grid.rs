//! The grid that every screen uses: its keyboard, its selection and its scroll bar.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;

use crate::user::User;

const GRID: &str = "Entries";

/// Returns a user before a grid of 500 entries, from `doc-000` on line 1 to `doc-499`.
fn before_a_long_grid() -> User {
    let index: String = (0..500)
        .map(|number| format!("doc-{number:03}\n"))
        .collect();
    let mut user = User::new();
    user.write("index.txt", &format!("{index}kept\n"));
    user.write("source.txt", "kept\n");
    user.click("Go to Delete list");
    user.enter_path("In the index", "index.txt");
    user.enter_path("Still exists", "source.txt");
    user.click("Run: Make the list");
    user
}

/// Copies the selection, and returns the entries in it.
fn selected_entries(user: &mut User) -> Vec<String> {
    let copied = user.copy_from(GRID);
    let cells = copied.split_whitespace();
    cells
        .filter(|cell| cell.starts_with("doc-"))
        .map(String::from)
        .collect()
}

#[test]
fn keys_move_and_extend_the_selection() {
    let mut user = before_a_long_grid();
    user.click("3, doc-002");
    user.press(Key::ArrowDown);
    assert_eq!(selected_entries(&mut user), ["doc-003"]);
    user.press_with(Modifiers::SHIFT, Key::ArrowUp);
    assert_eq!(selected_entries(&mut user), ["doc-002", "doc-003"]);
    user.press_with(Modifiers::COMMAND, Key::ArrowDown);
    user.press(Key::PageDown);
    assert_eq!(selected_entries(&mut user), ["doc-499"]);
    user.press_with(Modifiers::COMMAND, Key::A);
    assert_eq!(selected_entries(&mut user).len(), 500);
}

#[test]
fn a_click_with_shift_extends_the_selection() {
    let mut user = before_a_long_grid();
    user.click("2, doc-001");
    let row = user.window.get_by_label_contains("4, doc-003");
    row.click_modifiers(Modifiers::SHIFT);
    user.wait();
    assert_eq!(
        selected_entries(&mut user),
        ["doc-001", "doc-002", "doc-003"]
    );
}

#[test]
fn the_scroll_bar_reaches_both_ends() {
    let mut user = before_a_long_grid();
    let grid = user.window.get_by_label(GRID).rect();
    let on_the_bar = grid.right_center() - vec2(5.0, 0.0);
    user.drag(on_the_bar, grid.right_bottom());
    user.sees("500, doc-499");
    user.drag(on_the_bar, grid.right_top());
    user.sees("1, doc-000");
}
