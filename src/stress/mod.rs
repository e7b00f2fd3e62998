//! Random valid inputs from a spec, and the hunt for the smallest one on which something answers wrongly.

mod breed;
mod child;
mod claims;
mod cross_check;
mod draft;
mod finding;
mod generate;
mod hunt;
mod maze;
mod shrink;
mod test_set;
mod values;

pub use child::Program as Solution;
pub use claims::claims;
pub use cross_check::{AVOIDING_FLAG, disagreement};
pub use draft::Draft;
pub use finding::{Culprit, Finding};
pub use generate::Generator;
pub use hunt::{Hunt, Suspect};
pub use test_set::{Test, TestSet};
