//! Other programs' and people's files, as model values. Only SQLite opens a file here.

pub mod areas;
pub mod checklist;
pub mod harnery;
pub mod notes;
mod records;
pub mod weaver;
pub mod workspace;
pub mod zagens;

pub use records::{MOST_RECORDS, invalid};
