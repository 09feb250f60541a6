//! Read-only answers that are put together from several features.

mod about;
mod attached_pad;
mod attention;
mod board;
mod brief;
mod clearance;
mod delivery;
mod excerpt;
mod fit;
mod hit;
mod resume;
mod search;
mod status;
mod wait;
mod worktrees;

pub use self::about::{About, AboutRequest, RecentChange, about};
pub use self::attached_pad::AttachedPad;
pub use self::attention::{Attention, attention};
pub use self::board::{
    Board, BoardRequest, Detail, Glance, PlanSummary, Rival, Row, SaidBy, TaskSource, board,
};
pub use self::brief::{BriefFact, OwnClaim, Resume};
pub use self::clearance::{
    CheckRequest, Clearance, Delivery, PreflightRequest, check, claim, clearance_of, preflight,
};
pub use self::excerpt::{Excerpt, ExcerptRequest, excerpt};
pub use self::fit::MOST_CHARACTERS;
pub use self::hit::{Hit, hit_of};
pub use self::resume::{TakenOver, brief_on, resume, take_over};
pub use self::search::{SearchRequest, hint_at_nearest, search, with_index, with_index_but};
pub use self::status::{PadInUse, Status, StatusRequest, status};
pub use self::wait::{Reason, Waited, look_while_waiting};
pub use self::worktrees::{WorktreeView, context_in, worktrees};
