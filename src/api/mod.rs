//! What padlog can do: a typed request in, a typed response out.
//!
//! Every rule lives here or below, so that front ends cannot disagree. Nothing here prints or
//! reads the environment.

pub mod about;
pub mod activity;
pub mod agent;
mod attention;
pub mod audit;
mod bounds;
mod caller;
pub mod claims;
pub mod collisions;
mod decisions;
mod delivery;
pub mod doctor;
pub mod evidence;
mod excerpt;
pub mod facts;
pub mod handover;
pub mod journal;
pub mod pad;
mod paths;
pub mod resume;
pub mod search;
pub mod session;
pub mod status;
pub mod transfer;
mod turn;
mod twins;
pub mod wait;
mod worktrees;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;

use crate::checkout::{Checkout, Secrecy, settings};
use crate::error::{Advice, Result, Voice, advice, option_with};
pub use crate::git::packing::{Packed, Packing};
use crate::model::clock::Clock;
use crate::model::identity::{Caller, Identity};
use crate::model::session::{Moment, SESSION_TTL, Session};
use crate::model::text;
use crate::model::text::counted;
use crate::model::worktree::Worktree;
use crate::presence::Presence;
pub use crate::store::{Options as StoreOptions, random_id};
use crate::store::{Snapshot, Store};
use schemars::JsonSchema;
use serde::Deserialize;
use std::rc::Rc;

/// What a front end knows about a call.
#[derive(Clone, Debug)]
pub struct Context {
    pub directory: PathBuf,
    /// Whether a git above us was given settings with `-c`.
    pub has_git_parameters: bool,
    pub store: StoreOptions,
    pub caller: Caller,
    /// Processes whose session, if a hook has recorded one, counts before `caller`.
    pub processes: Vec<String>,
    /// The harness's own session, where a name in the environment has taken its place. A sub-agent
    /// inherits that name, and is a session of its own all the same.
    pub displaced: Option<Caller>,
    pub clock: Clock,
    pub voice: Voice,
}

/// One caller's view of one checkout.
pub struct Api {
    context: Context,
    checkout: Rc<Checkout>,
    presence: Presence,
    store: Store,
    identity: Identity,
    /// The caller's record when the call began, if it has one.
    session: Option<Session>,
    worktree: Worktree,
    /// The caller's login name, if nothing but that and the worktree tells who is calling.
    anonymous_user: Option<String>,
    notices: RefCell<Vec<Notice>>,
}

/// Something that the caller should know beside the result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "kind", content = "text", rename_all = "snake_case")]
pub enum Notice {
    Warning(String),
    Hint(String),
}

/// Told what is being done, and how many of how many steps are behind. There are no steps
/// while git is on the network.
pub type Progress<'p> = &'p dyn Fn(&'static str, usize, usize);

type Revisions<'a> = Box<dyn Iterator<Item = Result<Snapshot>> + 'a>;

/// The start of a list, and how much of it was left out.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Listing<T> {
    pub items: Vec<T>,
    pub omitted: usize,
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self { items: Vec::new(), omitted: 0 }
    }
}

/// The request of an operation that takes nothing.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct NoArguments {}

impl Api {
    pub fn open(context: &Context) -> Result<Self> {
        let checkout = Rc::new(Checkout::discover(&context.directory, context.has_git_parameters)?);
        let store = Store::open(Rc::clone(&checkout), &context.store)?;
        log::debug!("checkout {:?}, store {:?}", checkout.root, store.directory());
        let presence = Presence::new(store.local_dir(), store.disk());
        let worktree = checkout.worktree(store.is_separate());
        let caller = caller::resolved(context, &presence);
        let derived = Identity::of(&caller, &worktree.path)?;
        let anonymous_user =
            if let Caller::User(user) = &caller { Some(user.clone()) } else { None };
        let moment = Moment { now: context.clock.now(), session_ttl: SESSION_TTL };
        let session = caller::record(&caller, &derived, &worktree, moment, &presence);
        let identity = session.as_ref().map_or(derived, Session::identity);
        let hidden = store.hidden_store().map(|other| {
            let (own, other) = (store.directory().display(), other.display());
            Notice::Warning(format!(
                "the store {own} hides the one in {other}, whose claims and notes are not seen here"
            ))
        });
        log::debug!("caller {:?}, taken from {caller:?}", identity.name);
        Ok(Self {
            context: context.clone(),
            checkout,
            presence,
            store,
            identity,
            session,
            worktree,
            anonymous_user,
            notices: RefCell::new(Vec::from_iter(hidden)),
        })
    }

    pub fn now(&self) -> Timestamp {
        self.context.clock.now()
    }

    /// The top of the checkout.
    pub fn root(&self) -> &Path {
        &self.checkout.root
    }

    /// Whether git keeps the file at `path`, from the top of the checkout, out of commits.
    pub fn is_ignored(&self, path: &str) -> bool {
        self.checkout.secrecy(path) == Some(Secrecy::Ignored)
    }

    /// Where the store keeps files that have no history.
    pub fn local_dir(&self) -> PathBuf {
        self.store.local_dir()
    }

    /// Deletes the whole store, and returns how many refs it had. `disconnect` runs first: it must
    /// stop all that could write to the store again, and may still need the store's files for that.
    pub fn purge<T>(&self, disconnect: impl FnOnce() -> Result<T>) -> Result<(T, usize)> {
        self.store.check_writable()?;
        let disconnected = disconnect()?;
        Ok((disconnected, self.store.purge()?))
    }

    /// Packs the store's loose objects and refs. Nothing is pruned that a write could still need.
    pub fn pack(&self, packing: Packing) -> Result<Packed> {
        self.store.pack(packing)
    }

    /// The notices of the calls so far.
    pub fn take_notices(&self) -> Vec<Notice> {
        self.notices.take()
    }

    fn warn(&self, advice: impl Into<Advice>) {
        self.notify(Notice::Warning(self.say(advice)));
    }

    fn hint(&self, advice: impl Into<Advice>) {
        self.notify(Notice::Hint(self.say(advice)));
    }

    /// `advice` in the caller's own terms.
    fn say(&self, advice: impl Into<Advice>) -> String {
        advice.into().to(self.context.voice)
    }

    /// A command in the caller's own terms, as it is typed.
    fn typed(&self, command: Advice) -> String {
        let said = self.say(command);
        said.strip_prefix('`').and_then(|said| said.strip_suffix('`')).unwrap_or(&said).to_owned()
    }

    /// A write may run twice, and each thing is said once.
    fn notify(&self, notice: Notice) {
        let mut notices = self.notices.borrow_mut();
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    fn hint_at_escapes(&self, text: &str) {
        if text::has_only_escaped_line_breaks(text) {
            let how = match self.context.voice {
                Voice::Shell => r", as $'one\ntwo' gives in a shell",
                Voice::Tools | Voice::Http => "",
            };
            self.hint(format!(r"the text has a literal \n and no line break, and is stored so; for several lines use real line breaks{how}"));
        }
    }

    /// `items` as the first of `total`, with a hint on how to get the rest.
    fn listing<T>(&self, items: Vec<T>, total: usize, noun: &str) -> Listing<T> {
        let omitted = total.saturating_sub(items.len());
        if omitted > 0 {
            let left_out = counted(omitted, noun);
            self.hint(advice![
                left_out,
                " left out; add ",
                option_with("limit", total),
                " to see all"
            ]);
        }
        Listing { items, omitted }
    }

    /// `tip` and its ancestors, or only those made `since` then, and how many those are.
    fn revisions<'a>(
        &'a self,
        tip: &'a Snapshot,
        since: Option<&str>,
    ) -> Result<(Revisions<'a>, usize)> {
        let Some(since) = since else {
            return Ok((Box::new(self.store.history(tip)), tip.count as usize));
        };
        let since = self.time_named(since)?;
        // Clocks may differ or be set back, so an early revision does not end the search.
        let mut recent: Vec<_> = self.store.history(tip).collect::<Result<_>>()?;
        recent.retain(|snapshot| snapshot.time >= since);
        if recent.is_empty() {
            self.hint(format!("there is no revision since {since}"));
        }
        let count = recent.len();
        Ok((Box::new(recent.into_iter().map(Ok)), count))
    }

    fn moment(&self) -> Result<Moment> {
        let session_ttl = self.checkout.duration(settings::SESSION_TTL)?.unwrap_or(SESSION_TTL);
        Ok(Moment { now: self.now(), session_ttl })
    }

    /// For one part of a larger answer, which trouble in that part should not take down.
    fn or_warn<T: Default>(&self, part: Result<T>) -> T {
        part.unwrap_or_else(|error| {
            self.warn(advice![format!("{error}; "), error.hint]);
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
