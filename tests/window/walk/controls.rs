//! Finds the screens and the controls in the accessibility tree.

use std::collections::HashMap;

use egui::accesskit::{Action, NodeId, Role};
use egui_kittest::Node;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::user::User;

/// The name of each entry in the rail is this and the screen's name.
pub const RAIL_PREFIX: &str = "Go to ";

/// How many controls of a family are operated. The rest run the same code on other data.
const MOST_OF_A_FAMILY: usize = 2;

/// Something that can be clicked or typed into.
#[derive(Clone)]
pub struct Control {
    pub id: ControlId,
    /// The name that a screen reader gives it.
    pub name: String,
    pub is_text_field: bool,
    pub is_in_rail: bool,
}

/// Tells a control from the others, and finds it again in another window.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ControlId {
    family: Family,
    /// How many of its family come before it.
    position: usize,
}

/// Controls that repeat: the rows or the headers of one grid, or controls whose names differ only
/// in their numbers, as the bars of a chart do. Most controls are a family of one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Family {
    container: Container,
    role: Role,
    name: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Container {
    Screen,
    /// A menu, a popup or a dialog.
    Popup(NodeId),
    /// The options of a drop-down. Lists that start alike count as one, so that the encodings,
    /// say, are tried for one source of a screen and not for each.
    List {
        first_option: String,
    },
}

impl Control {
    pub fn is_first_row_of_a_grid(&self) -> bool {
        self.id.family.role == Role::Row && self.id.position == 0
    }
}

/// Returns the names of the screens, as the rail lists them.
pub fn screens(user: &User) -> Vec<String> {
    rail_entries(user).map(screen_of).collect()
}

pub fn current_screen(user: &User) -> String {
    let is_selected = |entry: &Node| entry.accesskit_node().toggled() == Some(true.into());
    screen_of(rail_entries(user).find(is_selected).unwrap())
}

fn rail_entries(user: &User) -> impl Iterator<Item = Node<'_>> {
    user.window.get_all_by_label_contains(RAIL_PREFIX)
}

fn screen_of(rail_entry: Node) -> String {
    name_of(rail_entry)
        .trim_start_matches(RAIL_PREFIX)
        .to_owned()
}

/// Returns the controls that can be operated now, in the order of the tree.
pub fn in_window(user: &User) -> Vec<Control> {
    let found = with_widgets(user);
    found.into_iter().map(|(control, _)| control).collect()
}

/// Returns the widget of a control that was first seen in another window.
pub fn find<'a>(user: &'a User, wanted: &Control) -> Option<Node<'a>> {
    let mut found = with_widgets(user).into_iter();
    let (_, widget) = found.find(|(control, _)| control.id == wanted.id)?;
    Some(widget)
}

fn with_widgets(user: &User) -> Vec<(Control, Node<'_>)> {
    let first_rail_entry = rail_entries(user).next().unwrap();
    let rail = panel_of(first_rail_entry).expect("the rail is a panel");
    let folder = user.folder.path().display().to_string();

    let mut found = Vec::new();
    let mut family_sizes: HashMap<Family, usize> = HashMap::new();
    // A grid's rows and headers follow it in the tree.
    let mut last_grid = String::new();
    for widget in user.window.root().children_recursive() {
        let node = widget.accesskit_node();
        if !is_operable(widget) {
            continue;
        }
        // Each window has a folder of its own, which some names mention.
        let name = name_of(widget).replace(&folder, "");
        if node.role() == Role::Table {
            last_grid = name.clone();
        }
        let family = Family {
            container: container_of(widget),
            role: node.role(),
            name: match node.role() {
                Role::Row | Role::ColumnHeader => last_grid.clone(),
                _ => without_numbers(&name),
            },
        };
        let family_size = family_sizes.entry(family.clone()).or_default();
        let position = *family_size;
        *family_size += 1;
        if position < MOST_OF_A_FAMILY {
            let control = Control {
                id: ControlId { family, position },
                name,
                is_text_field: node.is_text_input(),
                is_in_rail: panel_of(widget) == Some(rail),
            };
            found.push((control, widget));
        }
    }
    found
}

fn is_operable(widget: Node) -> bool {
    let node = widget.accesskit_node();
    let is_passive = match node.role() {
        // A label takes clicks only so that its text can be selected.
        Role::Label | Role::ScrollBar => true,
        // The background of a panel or a popup takes clicks too, but has no name.
        Role::GenericContainer | Role::Unknown => !node.has_label(),
        _ => false,
    };
    let takes_input = node.data().supports_action(Action::Click) || node.is_text_input();
    takes_input && !is_passive && !node.is_disabled()
}

fn container_of(widget: Node) -> Container {
    if let Some(list) = enclosing(widget, &[Role::ListBox]) {
        let first = list
            .children_recursive()
            .find(|option| is_operable(*option));
        let first_option = without_numbers(&name_of(first.unwrap()));
        return Container::List { first_option };
    }
    match enclosing(widget, &[Role::Dialog, Role::Menu]) {
        Some(popup) => Container::Popup(id_of(popup)),
        None => Container::Screen,
    }
}

/// Returns the nearest ancestor that has one of these roles.
fn enclosing<'a>(widget: Node<'a>, roles: &[Role]) -> Option<Node<'a>> {
    let mut ancestor = widget.parent()?;
    while !roles.contains(&ancestor.accesskit_node().role()) {
        ancestor = ancestor.parent()?;
    }
    Some(ancestor)
}

fn panel_of(widget: Node) -> Option<NodeId> {
    enclosing(widget, &[Role::Pane]).map(id_of)
}

fn id_of(widget: Node) -> NodeId {
    let (id, _tree) = widget.accesskit_node().locate();
    id
}

fn name_of(widget: Node) -> String {
    widget.accesskit_node().label().unwrap_or_default()
}

fn without_numbers(name: &str) -> String {
    let is_in_number = |character: char| character.is_ascii_digit() || ",.-".contains(character);
    name.replace(is_in_number, "")
}
