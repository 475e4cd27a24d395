//! A scroll bar whose position is a `u64`, since an `f32` cannot tell millions of rows apart.

use egui::{Id, Rect, Sense, Ui};

use crate::app::theme::palette;

pub const THICKNESS: f32 = 11.0;

/// `position` runs from 0 to `most`, and `visible` of the same units show at once.
pub fn scroll_bar(ui: &Ui, id: Id, track: Rect, position: &mut u64, most: u64, visible: u64) {
    if most == 0 {
        return;
    }
    let axis = usize::from(track.height() > track.width());
    let length = track.size()[axis];
    let thumb_length = (length * (visible as f64 / (most + visible) as f64) as f32)
        .max(28.0)
        .min(length * 0.95);
    let travel = f64::from(length - thumb_length);
    let start = |position: u64| track.min[axis] + (travel * position as f64 / most as f64) as f32;
    let response = ui.interact(track, id, Sense::CLICK | Sense::DRAG);
    if let Some(pointer) = response.interact_pointer_pos() {
        // The thumb keeps the spot by which it was taken, or else jumps to centre on the pointer.
        if ui.input(|input| input.pointer.any_pressed()) {
            let grip = Some(pointer[axis] - start(*position))
                .filter(|grip| (0.0..thumb_length).contains(grip));
            ui.data_mut(|data| data.insert_temp(id, grip.unwrap_or(thumb_length / 2.0)));
        }
        let target = pointer[axis] - ui.data(|data| data.get_temp(id).unwrap_or(0.0));
        if (target - start(*position)).abs() > 0.01 {
            *position = ((f64::from(target - track.min[axis]) / travel).clamp(0.0, 1.0)
                * most as f64)
                .round() as u64;
        }
    }
    let mut thumb = track;
    (thumb.min[axis], thumb.max[axis]) = (start(*position), start(*position) + thumb_length);
    let strength = if response.hovered() || response.dragged() {
        0.8
    } else {
        0.45
    };
    ui.painter().rect_filled(
        thumb.shrink(2.0),
        4,
        palette(ui).weak.gamma_multiply(strength),
    );
}
