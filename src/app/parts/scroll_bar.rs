//! A scroll bar whose position is a `u64`, since an `f32` cannot tell millions of rows apart.

use egui::{Id, Pos2, Rangef, Rect, Sense, Ui};

use crate::app::theme::palette;
use crate::app::theme::sizes::scroll_bar::{LEAST_THUMB_LENGTH, THUMB_INSET, THUMB_RADIUS};

/// The thumb never fills the track, so that it can always be moved.
const MOST_THUMB_SHARE: f32 = 0.95;
/// A pointer that has moved less than this many points leaves the position exactly as it is.
const LEAST_MOVEMENT: f32 = 0.01;

#[derive(Clone, Copy)]
pub enum Axis {
    Horizontal,
    Vertical,
}

/// A scroll bar. Positions are in the caller's unit, such as rows.
pub struct ScrollBar {
    pub id: Id,
    pub axis: Axis,
    pub track: Rect,
    /// The position at the end of the track. The one at its start is 0.
    pub last_position: u64,
    /// How many of the caller's units are in sight at once.
    pub in_sight: u64,
}

impl ScrollBar {
    /// Draws the bar if there is anything to scroll, and lets the pointer change `position`.
    pub fn show(&self, ui: &Ui, position: &mut u64) {
        if self.last_position == 0 {
            return;
        }
        let response = ui.interact(self.track, self.id, Sense::CLICK | Sense::DRAG);
        if let Some(pointer) = response.interact_pointer_pos() {
            let before = *position;
            self.follow_pointer(ui, pointer, position);
            // What is scrolled has been drawn already in this frame.
            if *position != before {
                ui.ctx().request_repaint();
            }
        }
        let colour = if response.hovered() || response.dragged() {
            palette(ui).scroll_thumb_in_use()
        } else {
            palette(ui).scroll_thumb()
        };
        let thumb = self.thumb(*position).shrink(THUMB_INSET);
        ui.painter().rect_filled(thumb, THUMB_RADIUS, colour);
    }

    fn follow_pointer(&self, ui: &Ui, pointer: Pos2, position: &mut u64) {
        let pointer = match self.axis {
            Axis::Horizontal => pointer.x,
            Axis::Vertical => pointer.y,
        };
        let thumb_start = self.thumb_start(*position);
        // The grip is the point on the thumb by which it is held, measured from the thumb's start.
        // A press beside the thumb takes it by its middle.
        if ui.input(|input| input.pointer.any_pressed()) {
            let mut grip = pointer - thumb_start;
            if !(0.0..self.thumb_length()).contains(&grip) {
                grip = self.thumb_length() / 2.0;
            }
            ui.data_mut(|data| data.insert_temp(self.id, grip));
        }
        let grip: f32 = ui.data(|data| data.get_temp(self.id).unwrap_or(0.0));
        let wanted_start = pointer - grip;
        if (wanted_start - thumb_start).abs() > LEAST_MOVEMENT {
            let share = f64::from(wanted_start - self.track_range().min) / self.travel();
            *position = (share.clamp(0.0, 1.0) * self.last_position as f64).round() as u64;
        }
    }

    fn track_range(&self) -> Rangef {
        match self.axis {
            Axis::Horizontal => self.track.x_range(),
            Axis::Vertical => self.track.y_range(),
        }
    }

    fn thumb(&self, position: u64) -> Rect {
        let start = self.thumb_start(position);
        let range = Rangef::new(start, start + self.thumb_length());
        match self.axis {
            Axis::Horizontal => Rect::from_x_y_ranges(range, self.track.y_range()),
            Axis::Vertical => Rect::from_x_y_ranges(self.track.x_range(), range),
        }
    }

    fn thumb_start(&self, position: u64) -> f32 {
        let travelled = self.travel() * position as f64 / self.last_position as f64;
        self.track_range().min + travelled as f32
    }

    fn thumb_length(&self) -> f32 {
        let track_length = self.track_range().span();
        let share_in_sight = self.in_sight as f64 / (self.last_position + self.in_sight) as f64;
        (track_length * share_in_sight as f32)
            .max(LEAST_THUMB_LENGTH)
            .min(track_length * MOST_THUMB_SHARE)
    }

    /// Returns how far the thumb can move, in points.
    fn travel(&self) -> f64 {
        f64::from(self.track_range().span() - self.thumb_length())
    }
}
