//! Pictures of a case: everything in them is derived from the rules. This stage makes text, and does no I/O.

pub mod dot;
pub mod html;
pub mod policy;
mod scene;
pub mod svg;
pub mod terminal;
mod why;

pub use scene::{Moment, Scene};
pub use why::WhyNot;

/// Makes any text safe as the content of an XML or HTML element, or of a quoted attribute.
fn escaped(text: &str) -> String {
    let text = crate::diagnostic::words::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}
