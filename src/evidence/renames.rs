//! What has happened to the files since something was written down, as git tells it.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use jiff::Timestamp;

use crate::cache::Cache;
use crate::checkout::{Checkout, Moves};
use crate::git::Oid;
use crate::model::evidence::Origin;

pub struct RenameHistory<'a> {
    checkout: &'a Checkout,
    cache: Cache,
    timeline: OnceCell<Vec<(Timestamp, Oid)>>,
    uncommitted: OnceCell<Moves>,
    bases: HashMap<String, Option<Oid>>,
    committed: HashMap<Option<Oid>, Rc<Moves>>,
    revisions: HashMap<String, Vec<Oid>>,
}

impl<'a> RenameHistory<'a> {
    pub fn new(checkout: &'a Checkout, cache: Cache) -> Self {
        Self {
            checkout,
            cache,
            timeline: OnceCell::new(),
            uncommitted: OnceCell::new(),
            bases: HashMap::new(),
            committed: HashMap::new(),
            revisions: HashMap::new(),
        }
    }

    /// The commit of `origin`. If that is gone, the last one from before its time stands in.
    pub fn base(&mut self, origin: &Origin) -> Option<Oid> {
        let checkout = self.checkout;
        let own = origin
            .commit
            .as_ref()
            .and_then(|hex| *self.bases.entry(hex.clone()).or_insert_with(|| checkout.commit(hex)));
        own.or_else(|| {
            let timeline = self.timeline.get_or_init(|| checkout.timeline());
            let is_earlier = |time: &Timestamp| time.as_second() < origin.time.as_second();
            timeline
                .iter()
                .find(|(time, _)| is_earlier(time))
                // A shallow clone knows nothing of that time, so there every file counts as new.
                .or(timeline.last().filter(|_| checkout.depth_mark().is_none()))
                .map(|(_, commit)| *commit)
        })
    }

    /// The name that `file` has now, if it has been renamed since `base`.
    pub fn new_name(&mut self, base: Option<Oid>, file: &str) -> Option<String> {
        let committed = self.committed(base);
        let at_head = committed.renamed.get(file);
        if at_head.is_some_and(|name| self.checkout.has(name)) {
            return at_head.cloned();
        }
        self.uncommitted().renamed.get(at_head.map_or(file, String::as_str)).cloned()
    }

    /// The files that are new or changed since `base`.
    pub fn touched(&mut self, base: Option<Oid>) -> BTreeSet<String> {
        let committed = self.committed(base);
        committed.touched.iter().chain(&self.uncommitted().touched).cloned().collect()
    }

    /// The name that `file` had in `base`.
    pub fn old_name(&mut self, base: Option<Oid>, file: &str) -> String {
        let before = |moves: &Moves, name: String| {
            moves
                .renamed
                .iter()
                .find(|(_, new)| **new == name)
                .map_or(name.clone(), |(old, _)| old.clone())
        };
        let at_head = before(self.uncommitted(), file.to_owned());
        before(&self.committed(base), at_head)
    }

    pub fn revisions_of(&mut self, file: &str) -> Vec<Oid> {
        self.revisions
            .entry(file.to_owned())
            .or_insert_with(|| self.checkout.revisions_of(file))
            .clone()
    }

    /// Whether the working tree has changed or removed `file`.
    pub fn is_dirty(&self, file: &str) -> bool {
        let moves = self.uncommitted();
        moves.touched.iter().chain(&moves.removed).any(|name| name == file)
            || moves.renamed.contains_key(file)
    }

    pub fn committed(&mut self, base: Option<Oid>) -> Rc<Moves> {
        let checkout = self.checkout;
        let moves = || match (base, checkout.head().commit) {
            (Some(base), Some(head)) if base != head => {
                let slot = format!("moves {base} {}", checkout.root.display());
                self.cache.memo(&slot, &head.to_string(), || checkout.moves_between(base, head))
            }
            (None, Some(head)) => {
                Ok(Moves { touched: checkout.files_of(head)?, ..Moves::default() })
            }
            _ => Ok(Moves::default()),
        };
        Rc::clone(
            self.committed.entry(base).or_insert_with(|| Rc::new(checkout.or_report(moves()))),
        )
    }

    fn uncommitted(&self) -> &Moves {
        self.uncommitted.get_or_init(|| match self.checkout.has_working_tree() {
            true => self.checkout.or_report(self.checkout.uncommitted_moves()),
            false => Moves::default(),
        })
    }
}
