//! Data and rules. Nothing here does I/O.

pub mod activity;
pub mod audit;
pub mod clock;
pub mod code;
pub mod collision;
pub mod digest;
pub mod duration;
pub mod evidence;
pub mod fact;
pub mod identity;
pub mod ids;
pub mod journal;
pub mod keyword;
pub mod limits;
pub mod pad;
pub mod pattern;
pub mod search;
pub mod secrets;
pub mod session;
pub mod spelling;
pub mod text;
pub mod three_way;
pub mod wire;
pub mod words;
pub mod worktree;
