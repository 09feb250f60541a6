//! What padlog can do: a typed request in, a typed response out.
//!
//! Every rule lives here or below, so that front ends cannot disagree. Nothing here prints or
//! reads the environment.

pub mod activity;
pub mod agent;
pub mod audit;
mod bounds;
pub mod claims;
pub mod doctor;
pub mod evidence;
mod excerpt;
pub mod facts;
pub mod journal;
pub mod pad;
pub mod resume;
pub mod session;
pub mod status;
pub mod transfer;
mod turn;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::error::Result;
use crate::model::clock::Clock;
use crate::model::identity::{Caller, Identity};
use crate::model::session::{Moment, SESSION_TTL, Session};
use crate::model::text::counted;
pub use crate::store::packing::Packed;
pub use crate::store::random_id;
use crate::store::{Store, settings};

/// What a front end knows about a call.
#[derive(Clone, Debug)]
pub struct Context {
    pub directory: PathBuf,
    /// Overrides the setting `padlog.store`.
    pub store: Option<PathBuf>,
    pub caller: Caller,
    /// Processes whose session, if a hook has recorded one, counts before `caller`.
    pub processes: Vec<String>,
    pub clock: Clock,
    /// Overrides the setting `padlog.lockTimeout`.
    pub patience: Option<Duration>,
}

/// One caller's view of one checkout.
pub struct Api {
    store: Store,
    identity: Identity,
    /// The caller's record when the call began, if it has one.
    session: Option<Session>,
    /// The root of the checkout, by which presence tells worktrees apart.
    worktree: String,
    clock: Clock,
    notices: RefCell<Vec<Notice>>,
}

/// Something that the caller should know beside the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Warning(String),
    Hint(String),
}

/// Told what is being done, and how many of how many steps are behind. There are no steps
/// while git is on the network.
pub type Progress<'p> = &'p dyn Fn(&'static str, usize, usize);

/// The start of a list, and how much of it was left out.
#[derive(Debug, Serialize)]
pub struct Listing<T> {
    pub items: Vec<T>,
    pub omitted: usize,
}

impl Api {
    pub fn open(context: &Context) -> Result<Self> {
        let store = Store::open(&context.directory, context.store.as_deref(), context.patience)?;
        let worktree = store.checkout.root.to_string_lossy().into_owned();
        let recorded =
            context.processes.iter().find_map(|process| store.session_of_process(process));
        let caller = match (&context.caller, recorded) {
            (Caller::HarnessSession { harness, .. }, Some(recorded))
                if *harness != recorded.harness =>
            {
                context.caller.clone()
            }
            (Caller::Named(_), _) | (_, None) => context.caller.clone(),
            (_, Some(recorded)) => recorded.into(),
        };
        let derived = Identity::of(&caller, &worktree)?;
        // A session keeps its own record even if another has taken its name meanwhile.
        let by_name = || {
            matches!(context.caller, Caller::Named(_))
                .then(|| store.session_named(&derived.name))
                .flatten()
        };
        let session = store.session(&derived.id).or_else(by_name);
        let identity = session.as_ref().map_or(derived, Session::identity);
        Ok(Self {
            store,
            identity,
            session,
            worktree,
            clock: context.clock,
            notices: RefCell::default(),
        })
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// The top of the checkout.
    pub fn root(&self) -> &Path {
        &self.store.checkout.root
    }

    /// Where the store keeps files that have no history.
    pub fn local_dir(&self) -> PathBuf {
        self.store.local_dir()
    }

    /// Deletes the whole store, and returns how many refs it had.
    pub fn purge(&self) -> Result<usize> {
        self.store.purge()
    }

    /// Packs the store's loose objects and refs. Nothing is pruned that a write could still need.
    pub fn pack(&self) -> Result<Packed> {
        self.store.pack()
    }

    /// The notices of the calls so far.
    pub fn take_notices(&self) -> Vec<Notice> {
        self.notices.take()
    }

    fn warn(&self, text: impl Into<String>) {
        self.notices.borrow_mut().push(Notice::Warning(text.into()));
    }

    fn hint(&self, text: impl Into<String>) {
        self.notices.borrow_mut().push(Notice::Hint(text.into()));
    }

    /// `items` as the first of `total`, with a hint on how to get the rest.
    fn listing<T>(&self, items: Vec<T>, total: usize, noun: &str) -> Listing<T> {
        let omitted = total.saturating_sub(items.len());
        if omitted > 0 {
            self.hint(format!(
                "{} left out; add --limit {total} to see all",
                counted(omitted, noun)
            ));
        }
        Listing { items, omitted }
    }

    fn moment(&self) -> Result<Moment> {
        let session_ttl =
            self.store.checkout.duration(settings::SESSION_TTL)?.unwrap_or(SESSION_TTL);
        Ok(Moment { now: self.now(), session_ttl })
    }

    /// For one part of a larger answer, which trouble in that part should not take down.
    fn or_warn<T: Default>(&self, part: Result<T>) -> T {
        part.unwrap_or_else(|error| {
            self.warn(format!("{}; {}", error.message, error.hint));
            T::default()
        })
    }

    fn warn_of_lines(&self, problems: &[String]) {
        if let [first, rest @ ..] = problems {
            let more = if rest.is_empty() {
                String::new()
            } else {
                format!(" (and {})", counted(rest.len(), "more line"))
            };
            self.warn(format!("skipped: {first}{more}"));
        }
    }
}
