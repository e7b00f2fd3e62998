//! Random valid inputs from a spec, and the hunt for the smallest one on which something answers wrongly.

mod child;
mod draft;
mod generate;
mod hunt;
mod maze;
mod shrink;

pub use child::Program as Solution;
pub use draft::Draft;
pub use generate::Generator;
pub use hunt::{Finding, Hunt, Suspect};
