//! The rail's icons, drawn as lines so that they are sharp at every size.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Stroke, Vec2, vec2};

use super::Tab;
use super::theme::sizes::rail::ICON_STROKE_WIDTH;

/// The icons are designed on a square of this many units a side, from its top left corner.
const UNITS: f32 = 16.0;

const CIRCLE_SIDES: u8 = 24;

enum Part {
    Line(&'static [[u8; 2]]),
    Circle { centre: [u8; 2], radius: u8 },
}

fn parts_of(tab: Tab) -> &'static [Part] {
    use Part::{Circle, Line};
    match tab {
        // A house.
        Tab::Start => &[
            Line(&[[0, 8], [8, 1], [16, 8]]),
            Line(&[
                [2, 7],
                [2, 15],
                [6, 15],
                [6, 10],
                [10, 10],
                [10, 15],
                [14, 15],
                [14, 7],
            ]),
        ],
        // Two pages side by side.
        Tab::Compare => &[
            Line(&[[0, 2], [6, 2], [6, 14], [0, 14], [0, 2]]),
            Line(&[[10, 2], [16, 2], [16, 14], [10, 14], [10, 2]]),
        ],
        // Two ticks.
        Tab::Match => &[
            Line(&[[0, 9], [3, 12], [11, 3]]),
            Line(&[[7, 11], [8, 12], [16, 3]]),
        ],
        // A bin.
        Tab::Delete => &[
            Line(&[[1, 4], [15, 4]]),
            Line(&[[6, 4], [6, 1], [10, 1], [10, 4]]),
            Line(&[[3, 4], [4, 15], [12, 15], [13, 4]]),
        ],
        // A magnifying glass.
        Tab::LookUp => &[
            Circle {
                centre: [6, 6],
                radius: 5,
            },
            Line(&[[10, 10], [15, 15]]),
        ],
        // A page with rows.
        Tab::Statements => &[
            Line(&[[2, 0], [14, 0], [14, 16], [2, 16], [2, 0]]),
            Line(&[[5, 4], [11, 4]]),
            Line(&[[5, 8], [11, 8]]),
            Line(&[[5, 12], [9, 12]]),
        ],
        // A clock.
        Tab::History => &[
            Circle {
                centre: [8, 8],
                radius: 7,
            },
            Line(&[[8, 4], [8, 8], [11, 10]]),
        ],
    }
}

/// Paints a tab's icon into a square.
pub fn paint(painter: &Painter, tab: Tab, square: Rect, colour: Color32) {
    let unit = square.width() / UNITS;
    let position = |[x, y]: [u8; 2]| square.min + vec2(x.into(), y.into()) * unit;
    for part in parts_of(tab) {
        let points: Vec<Pos2> = match part {
            Part::Line(points) => points.iter().copied().map(position).collect(),
            Part::Circle { centre, radius } => {
                let angles =
                    (0..=CIRCLE_SIDES).map(|side| TAU * f32::from(side) / f32::from(CIRCLE_SIDES));
                angles
                    .map(|angle| {
                        position(*centre) + Vec2::angled(angle) * f32::from(*radius) * unit
                    })
                    .collect()
            }
        };
        painter.line(points, Stroke::new(ICON_STROKE_WIDTH, colour));
    }
}
