//! Small widgets in the window's own style.

mod containers;
mod controls;
mod messages;

pub use containers::{
    bottom_panel, card, form, form_row, modal, popup, side_card, split_row, with_least_room,
};
pub use controls::{
    committed_field, committed_field_of_width, drop_down, entity_field, filter_figure,
    parsed_field, prefix_field, primary, search_field, text_field, toggle, was_entered,
};
pub use messages::{
    dismissable_notice, empty_state, error, floating_notice, headline, hold_notice, invitation,
    notice, refusal, sentence, stopped_notice, strong, weak, weak_line,
};
