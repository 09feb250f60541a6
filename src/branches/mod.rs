//! Comparing lines of work. It knows no session, and words nothing.
//!
//! The answer is git's own merge of snapshots. Most pairs never get that far: `git status` and
//! their commits show that they touched nothing in common. The rest are remembered by content.

mod compare;
mod elsewhere;
mod side;

use crate::cache::Cache;
use crate::checkout::Checkout;
use crate::checkout::worktrees::Divergence;
use crate::error::Result;
use crate::git::Oid;

pub use self::compare::{Comparer, Comparison};
pub use self::elsewhere::changes_elsewhere;
pub use self::side::{Side, Survey};

#[derive(Clone)]
pub struct Branches<'a> {
    pub checkout: &'a Checkout,
    pub cache: Cache,
}

impl Branches<'_> {
    /// `places` are the two worktrees whose `commits` those are.
    fn divergence(&self, places: [&str; 2], [ours, theirs]: [Oid; 2]) -> Result<Divergence> {
        if ours == theirs {
            return Ok(Divergence { forks: vec![ours], ..Divergence::default() });
        }
        // Deepening a shallow clone changes the answer.
        let inputs = format!("{ours} {theirs} {:?}", self.checkout.depth_mark());
        let derive = || self.checkout.divergence(ours, theirs);
        self.cache.memo(&format!("divergence {places:?}"), &inputs, derive)
    }
}
