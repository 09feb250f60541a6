//! Other programs' and people's files, as model values. Nothing here does I/O.

pub mod areas;
pub mod checklist;
pub mod notes;
mod records;
pub mod workspace;

pub use records::at_line;
