//! Lines of work: where each stands to the base, what conflicts with what, and an order to merge in.
//! It knows no session.
//!
//! Each answer about a conflict is git's own merge. Most pairs never get that far, as they touched
//! nothing in common, and the rest are remembered by their commits and contents.

mod ancestry;
mod base;
mod compare;
mod elsewhere;
mod lines;
mod merged;
mod order;
mod patch;
mod spans;
mod standing;
mod survey;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::patch::Patch;
use crate::cache::{Cache, Memos};
use crate::checkout::scratch::Scratch;
use crate::checkout::trees::Difference;
use crate::checkout::{Checkout, Commit, Divergence};
use crate::error::{Error, Result};
use crate::git::Oid;
use crate::model::digest::sha256;

pub use self::ancestry::Ancestry;
pub use self::base::Base;
pub use self::compare::{Comparison, Depth};
pub use self::lines::Line;
pub use self::order::{Candidate, MOST_ORDERED};
pub use self::spans::Span;
pub use self::standing::Standing;
pub use self::survey::{Reach, Side, Survey};

const THREADS: usize = 8;

/// A commit, with what it changed.
type Gain = (Commit, Vec<Difference>);

pub struct Branches {
    checkout: Rc<Checkout>,
    cache: Cache,
    standings: Memos,
    merges: Memos,
    /// The board's many pairs are kept apart, so that a hook need not read them.
    rivalries: Memos,
    scratch: OnceCell<Result<Scratch>>,
    /// What each commit of the base changed. Many branches ask about the same ones.
    gains: RefCell<HashMap<Oid, Rc<Gain>>>,
    patches: RefCell<HashMap<Difference, Patch>>,
    blobs: RefCell<HashMap<(Oid, String), Option<Oid>>>,
}

impl Branches {
    pub fn new(checkout: Rc<Checkout>, cache: Cache) -> Self {
        Self {
            standings: Memos::new(cache.clone(), "standings"),
            merges: Memos::new(cache.clone(), "merges"),
            rivalries: Memos::new(cache.clone(), "rivalries"),
            scratch: OnceCell::new(),
            gains: RefCell::default(),
            patches: RefCell::default(),
            blobs: RefCell::default(),
            checkout,
            cache,
        }
    }

    pub fn contains(&self, tip: Oid, commit: Oid) -> Result<bool> {
        Ok(tip == commit || self.forks(tip, commit)? == [commit])
    }

    pub fn forks(&self, one: Oid, other: Oid) -> Result<Vec<Oid>> {
        self.standings.get_or(&self.key(format_args!("forks {one} {other}")), || {
            self.checkout.forks(one, other)
        })
    }

    fn divergence(&self, ours: Oid, theirs: Oid) -> Result<Divergence> {
        if ours == theirs {
            return Ok(Divergence { forks: vec![ours], ..Divergence::default() });
        }
        let key = self.key(format_args!("divergence {ours} {theirs}"));
        self.merges.get_or(&key, || self.checkout.divergence(ours, theirs))
    }

    /// Deepening a shallow clone changes any answer.
    fn key(&self, question: fmt::Arguments<'_>) -> String {
        sha256(format!("{question} {:?}", self.checkout.depth_mark()).as_bytes())[..24].to_owned()
    }

    fn blob(&self, commit: Oid, path: &str) -> Option<Oid> {
        let find = || self.checkout.blob_in(commit, path).map(Oid);
        *self.blobs.borrow_mut().entry((commit, path.to_owned())).or_insert_with(find)
    }

    fn scratch(&self) -> Result<&Scratch> {
        let made = self.scratch.get_or_init(|| self.checkout.scratch(&self.checkout.home()));
        made.as_ref().map_err(Error::clone)
    }
}

/// Each of these waits for a git of its own.
fn in_parallel<I: Sync, T: Send + Sync>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work_on = || loop {
        let place = next.fetch_add(1, Ordering::Relaxed);
        let Some(item) = items.get(place) else { return };
        results[place].get_or_init(|| work(item));
    };
    std::thread::scope(|scope| {
        for _ in 1..items.len().min(THREADS) {
            scope.spawn(work_on);
        }
        work_on();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
