//! The tests, in one binary so that they link once. They pass text in and compare the text that comes out.

mod acyclic;
mod agreement;
mod authoring;
mod chance;
mod commands;
mod diagnostics;
mod docs;
mod files;
mod first_values;
mod forms;
mod habits;
mod harness;
mod hints;
mod images;
mod keys;
mod language;
mod library;
mod limits;
mod native;
mod opponents;
mod packing;
mod pictures;
mod plan;
mod problems;
mod routes;
mod savings;
mod stress;
#[cfg(target_os = "linux")]
mod system;
mod verify;
