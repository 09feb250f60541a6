//! What is going on: tasks and their ends, unfinished work, saves and takeovers.

mod changes;
mod crew;
mod decisions;
mod dismissal;
mod handoff;
mod item_choice;
mod items;
mod left;
mod next;
mod prerequisites;
mod recovery;
mod saving;
mod takeover;
mod task;
mod unfinished;

pub use self::changes::Brought;
pub use self::crew::{LineState, Member, MemberState, crew, question_seen, sessions_of, stranded};
pub use self::dismissal::{DismissRequest, Dismissed, dismiss, is_dismissed, is_line_dismissed};
pub use self::handoff::{OfferRequest, Offered, offer_work};
pub use self::items::BOOKKEEPING;
pub use self::left::Surroundings;
pub use self::next::{Next, NextItem, NextRequest, PlanRequest, next, plan};
pub use self::prerequisites::Decided;
pub use self::recovery::{RecoveryCue, recovery_cue, unfinished_here};
pub use self::saving::{Occasion, save_work};
pub use self::takeover::{TakeoverRequest, take_over_from};
pub use self::task::{DoneRequest, Finished, TaskRequest, announce_task, done, finish};
pub use self::unfinished::{Leftover, unfinished};
