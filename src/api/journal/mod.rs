//! Journals: each session's notes to itself and to whoever comes after it.

mod lint;
pub(super) mod pings;
mod read;
mod recovery;
mod upkeep;
mod write;

pub use lint::{Lint, LintTarget};
pub use pings::Ping;
pub use read::{JournalReading, JournalRow, JournalsRequest, ReadJournalRequest};
pub use recovery::{Past, RecoveryCue};
pub use upkeep::{Archived, Cleared, Swept};
pub use write::{Added, EntryRequest, PingRequest};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Api;
use crate::error::{Advice, Code, Error, Result, advice, command};
use crate::model::identity::Identity;
use crate::model::journal::Journal;
use crate::model::session::Session;
use crate::model::text::{abbreviate, shell_word};
use crate::model::words::fold;
use crate::store::journals::{Shelf, shelf_key};

/// Whose journal is meant. By default it is the caller's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct Whose {
    pub name: Option<String>,
    /// A session's id, which counts before a name.
    pub owner: Option<String>,
}

/// How to reach the session `name`.
pub(super) fn ping(name: &str) -> Advice {
    let name = shell_word(name);
    command(format!("ping {name} TEXT"), format!("ping(name: {name}, text)"))
}

/// A session as far as it is still known: by its record, by its journals, or by both.
#[derive(Clone)]
pub(super) struct Peer {
    pub id: String,
    pub name: String,
    pub session: Option<Session>,
    pub shelf: Shelf,
}

impl Peer {
    fn new(session: Session, shelf: Shelf) -> Self {
        Self { id: session.id.clone(), name: session.name.clone(), session: Some(session), shelf }
    }
}

impl Api {
    pub(super) fn own_shelf(&self) -> Result<Shelf> {
        self.store.shelf(&shelf_key(&self.identity.id))
    }

    /// The caller, for a brief, which a damaged journal must not take down.
    pub(super) fn myself(&self) -> Peer {
        let shelf = self.or_warn(self.own_shelf().map(Some));
        self.myself_with(
            shelf.unwrap_or(Shelf { key: shelf_key(&self.identity.id), snapshot: None }),
        )
    }

    fn myself_with(&self, shelf: Shelf) -> Peer {
        let Identity { id, name } = self.identity.clone();
        Peer { session: self.presence.session(&id), shelf, id, name }
    }

    pub(super) fn peer(&self, whose: &Whose) -> Result<Peer> {
        let Some(typed) = whose.owner.as_deref().or(whose.name.as_deref()).map(str::trim) else {
            return Ok(self.myself_with(self.own_shelf()?));
        };
        let by_id = whose.owner.as_ref().and_then(|_| self.presence.session(&fold(typed)));
        if let Some(session) = by_id.or_else(|| self.presence.session_named(typed)) {
            return self.peer_of(session);
        }
        // Records are dropped sooner than journals, which know their owners' names too.
        let wanted = fold(typed);
        let mut named: Option<Peer> = None;
        let mut known = Vec::new();
        for (_, shelf) in self.store.shelves()? {
            let Some(peer) = self.or_warn(self.peer_on(shelf)) else { continue };
            known.push(peer.name.clone());
            let written = |peer: &Peer| peer.shelf.snapshot.as_ref().map(|tip| tip.time);
            if (peer.id == wanted || fold(&peer.name) == wanted)
                && named.as_ref().is_none_or(|other| written(other) < written(&peer))
            {
                named = Some(peer);
            }
        }
        named.ok_or_else(|| {
            known.extend(self.presence.sessions().into_iter().map(|session| session.name));
            known.sort();
            known.dedup();
            let known =
                if known.is_empty() { "none".into() } else { abbreviate(&known.join(", "), 400) };
            Error::new(
                Code::SessionNotFound,
                format!("there is no session {typed}; known sessions: {known}"),
                advice!["see who is here with ", command("status", "status")],
            )
        })
    }

    pub(super) fn peer_of(&self, session: Session) -> Result<Peer> {
        let shelf = self.store.shelf(&shelf_key(&session.id))?;
        Ok(Peer::new(session, shelf))
    }

    /// The owner of `shelf`, if it holds any journal.
    fn peer_on(&self, shelf: Result<Shelf>) -> Result<Option<Peer>> {
        let shelf = shelf?;
        let newest = match self.store.live_journal(&shelf)? {
            None => self
                .store
                .archives(&shelf)?
                .first()
                .map(|archive| self.store.archived_journal(archive))
                .transpose()?,
            live => live,
        };
        Ok(newest.map(|volume| {
            let Journal { session_id: id, name, .. } = volume.journal;
            Peer { session: self.presence.session(&id), id, name, shelf }
        }))
    }
}
