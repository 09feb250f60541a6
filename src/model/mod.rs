//! Data and rules. Nothing here does I/O.

pub mod clock;
pub mod duration;
pub mod identity;
pub mod ids;
pub mod keyword;
pub mod limits;
pub mod pad;
pub mod secrets;
pub mod text;
pub mod words;
