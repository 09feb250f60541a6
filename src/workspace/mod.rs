//! What one call has: the store, the checkout, presence, the clock, the caller and its notices.

mod caller;
mod paths;
mod turn;
mod twins;

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bounds::{Listing, left_out};
use crate::branches::Branches;
use crate::checkout::{Checkout, Version, settings};
use crate::error::{Advice, Code, Error, Result, Voice, advice, option_with};
use crate::evidence::Checker;
use crate::model::clock::Clock;
use crate::model::duration;
use crate::model::evidence::Origin;
use crate::model::identity::{Caller, Identity};
use crate::model::session::{Moment, SESSION_TTL, Session};
use crate::model::text::{self, counted};
use crate::model::worktree::WorktreeRef;
use crate::presence::Presence;
use crate::store::{Options as StoreOptions, Snapshot, Store};

pub use self::caller::{alias_key, record};
pub use self::paths::{TypedPath, distinct_patterns};
pub use self::turn::{Turn, check_session_name, verdict_of_rehearsal};

const FAILURES_SHOWN: usize = 5;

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

/// One caller's view of one checkout. Features take it as `ws`, and none adds a method to it.
pub struct Workspace {
    pub context: Context,
    pub checkout: Rc<Checkout>,
    pub presence: Presence,
    pub store: Store,
    pub identity: Identity,
    /// The caller's record when the call began, if it has one.
    pub session: Option<Session>,
    pub worktree: WorktreeRef,
    /// The caller's login name, if nothing but that and the worktree tells who is calling.
    pub anonymous_user: Option<String>,
    branches: OnceCell<Branches>,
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

/// The request of an operation that takes nothing.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct NoArguments {}

impl Workspace {
    /// A length of time before now, `today`, `yesterday`, a date, or an RFC 3339 time. Days start in UTC.
    pub fn time_named(&self, typed: &str) -> Result<Timestamp> {
        let ago = || self.now().checked_sub(duration::parse(typed).ok()?).ok();
        let date = match &*typed.trim().to_ascii_lowercase() {
            "today" => self.now().strftime("%F").to_string(),
            "yesterday" => {
                (self.now() - jiff::SignedDuration::from_hours(24)).strftime("%F").to_string()
            }
            date => date.to_owned(),
        };
        let midnight = || format!("{date}T00:00:00Z").parse().ok();
        ago().or_else(|| typed.parse().ok()).or_else(midnight).ok_or_else(|| {
            let hint =
                "give a length such as 30m or 2h, yesterday, a date such as 2026-03-01, or an RFC 3339 time";
            Error::new(Code::BadDuration, format!("\"{typed}\" is not a time"), hint)
        })
    }

    pub fn checker(&self) -> Checker<'_> {
        self.checker_of(Version::WorkingTree)
    }

    pub fn checker_of(&self, version: Version) -> Checker<'_> {
        Checker::new(&self.checkout, self.store.cache(), version)
    }

    pub fn branches(&self) -> &Branches {
        self.branches.get_or_init(|| Branches::new(Rc::clone(&self.checkout), self.store.cache()))
    }

    pub fn origin(&self) -> Origin {
        Origin { commit: self.checkout.head().commit.map(|id| id.to_string()), time: self.now() }
    }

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
            let own = store.directory().display();
            let other = other.display();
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
            branches: OnceCell::new(),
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

    /// Where the store keeps files that have no history.
    pub fn local_dir(&self) -> PathBuf {
        self.store.local_dir()
    }

    /// The notices of the calls so far.
    pub fn take_notices(&self) -> Vec<Notice> {
        self.warn_of(&self.checkout.take_failures());
        self.notices.take()
    }

    pub fn warn(&self, advice: impl Into<Advice>) {
        self.notify(Notice::Warning(self.say(advice)));
    }

    pub fn hint(&self, advice: impl Into<Advice>) {
        self.notify(Notice::Hint(self.say(advice)));
    }

    /// `advice` in the caller's own terms.
    pub fn say(&self, advice: impl Into<Advice>) -> String {
        advice.into().to(self.context.voice)
    }

    /// A command in the caller's own terms, as it is typed.
    pub fn typed(&self, command: Advice) -> String {
        let said = self.say(command);
        said.strip_prefix('`').and_then(|said| said.strip_suffix('`')).unwrap_or(&said).to_owned()
    }

    /// A write may run twice, and each thing is said once.
    pub fn notify(&self, notice: Notice) {
        let mut notices = self.notices.borrow_mut();
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub fn hint_at_escapes(&self, text: &str) {
        if text::has_only_escaped_line_breaks(text) {
            let how = match self.context.voice {
                Voice::Shell => r", as $'one\ntwo' gives in a shell",
                Voice::Tools | Voice::Http => "",
            };
            self.hint(format!(r"the text has a literal \n and no line break, and is stored so; for several lines use real line breaks{how}"));
        }
    }

    /// The first `most` of `items`, with a hint that counts the rest.
    pub fn first<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        most: usize,
        noun: &str,
        for_the_rest: impl Into<Advice>,
    ) -> Listing<T> {
        let listing = Listing::first(items, most);
        self.hint_at_rest(listing.omitted, noun, for_the_rest);
        listing
    }

    /// `items` as the first of `total`, for a request with a `limit`.
    pub fn listing<T>(&self, items: Vec<T>, total: usize, noun: &str) -> Listing<T> {
        let omitted = total.saturating_sub(items.len());
        self.hint_at_rest(
            omitted,
            noun,
            advice!["add ", option_with("limit", total), " to see all"],
        );
        Listing { items, omitted }
    }

    pub fn hint_at_rest(&self, omitted: usize, noun: &str, for_the_rest: impl Into<Advice>) {
        if omitted > 0 {
            self.hint(left_out(counted(omitted, noun), for_the_rest));
        }
    }

    /// `tip` and its ancestors, or only those made `since` then, and how many those are.
    pub fn revisions<'a>(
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

    pub fn moment(&self) -> Result<Moment> {
        let session_ttl = self.checkout.duration(settings::SESSION_TTL)?.unwrap_or(SESSION_TTL);
        Ok(Moment { now: self.now(), session_ttl })
    }

    /// For one part of a larger answer, which trouble in that part should not take down.
    pub fn or_warn<T: Default>(&self, part: Result<T>) -> T {
        part.unwrap_or_else(|error| {
            self.warn(advice![format!("{error}; "), error.hint]);
            T::default()
        })
    }

    pub fn warn_of_lines(&self, problems: &[String]) {
        if let [first, rest @ ..] = problems {
            let more = if rest.is_empty() {
                String::new()
            } else {
                format!(" (and {})", counted(rest.len(), "more line"))
            };
            self.warn(format!("skipped: {first}{more}"));
        }
    }

    pub fn warn_of(&self, failures: &[Error]) {
        for failure in failures.iter().take(FAILURES_SHOWN) {
            self.warn(advice![format!("{failure}; "), failure.hint.clone()]);
        }
        if failures.len() > FAILURES_SHOWN {
            self.warn(format!(
                "{} cannot be read either",
                counted(failures.len() - FAILURES_SHOWN, "other pad")
            ));
        }
    }
}
