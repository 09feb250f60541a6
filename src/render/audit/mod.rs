//! Audit runs as text.

mod notes;
pub mod report;
pub mod sarif;
mod status;
