//! Where each item of a plan stands, by its line, by the sessions and by git. This writes nothing:
//! `work` takes and finishes items, and `pads` stores the text.

mod code;
mod finding;
mod judge;
mod marks;
mod readiness;
mod view;

pub use self::finding::{hint_at_others, in_use, link_to, of_session, usual};
pub use self::judge::{Judge, Outcome};
pub use self::marks::{done_mark, inherited_mark, taken_mark, with_code_noted, with_merges_noted};
pub use self::view::{ItemState, ItemView, PlanProgress};
