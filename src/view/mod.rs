//! Pictures of a case: everything in them is derived from the rules. This stage makes text, and does no I/O.

#[cfg(feature = "cli")]
pub mod dot;
pub mod film;
#[cfg(feature = "cli")]
pub mod html;
pub mod policy;
mod scene;
pub mod scenery;
mod stills;
mod survey;
#[cfg(feature = "cli")]
pub mod svg;
#[cfg(feature = "cli")]
pub mod terminal;
mod way;
mod why;

pub use scene::Scene;
pub use why::WhyNot;

use crate::diagnostic::words::printable;
use crate::value::{Cell, Value};

/// Makes any text safe as the content of an XML or HTML element, or of a quoted attribute.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

/// A value as it is written on a cell.
pub fn label(value: &Value) -> String {
    let mut text = String::new();
    value.print(false, &mut text);
    printable(&text).replace(['\t', '\n'], " ")
}

/// The arrow that points along an offset, and the ASCII that stands for it.
fn arrow(way: Cell) -> (&'static str, &'static str) {
    match (way.layer, way.row.signum(), way.col.signum()) {
        (0, -1, 0) => ("↑", "^"),
        (0, 1, 0) => ("↓", "v"),
        (0, 0, -1) => ("←", "<"),
        (0, 0, 1) => ("→", ">"),
        (0, -1, -1) => ("↖", "\\"),
        (0, 1, 1) => ("↘", "\\"),
        (0, -1, 1) => ("↗", "/"),
        (0, 1, -1) => ("↙", "/"),
        _ => ("↕", "*"),
    }
}
