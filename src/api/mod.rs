//! What padlog can do: a typed request in, a typed response out.
//!
//! Every rule lives here or below, so that front ends cannot disagree. Nothing here prints or
//! reads the environment.

mod bounds;
pub mod pad;

use std::cell::RefCell;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use crate::error::Result;
use crate::model::clock::Clock;
use crate::model::identity::{Caller, Identity};
use crate::model::text::counted;
use crate::store::{Change, Store};

/// What a front end knows about a call.
#[derive(Clone, Debug)]
pub struct Context {
    pub directory: PathBuf,
    /// Overrides the setting `padlog.store`.
    pub store: Option<PathBuf>,
    pub caller: Caller,
    pub clock: Clock,
}

/// One caller's view of one checkout.
pub struct Api {
    store: Store,
    identity: Identity,
    clock: Clock,
    notices: RefCell<Vec<Notice>>,
}

/// Something that the caller should know beside the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Warning(String),
    Hint(String),
}

/// The start of a list, and how much of it was left out.
#[derive(Debug, Serialize)]
pub struct Listing<T> {
    pub items: Vec<T>,
    pub omitted: usize,
}

impl Api {
    pub fn open(context: &Context) -> Result<Self> {
        let store = Store::open(&context.directory, context.store.as_deref())?;
        let identity = Identity::of(&context.caller, &store.checkout.root.to_string_lossy())?;
        Ok(Self { store, identity, clock: context.clock, notices: RefCell::default() })
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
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

    /// A change by the caller, now.
    fn change<'a>(&'a self, action: &'a str, summary: &'a str) -> Change<'a> {
        Change { actor: &self.identity, time: self.now(), action, summary, reason: None }
    }
}
