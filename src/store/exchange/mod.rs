//! Taking in documents from a remote, a backup or an import. All three go the same way: match by
//! uid, inspect, then adopt, advance or merge.

mod bundle;
mod inspect;
mod join;
mod refusals;
mod remote;
mod replay;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

pub use remote::{Fetched, Remote};

use super::Kind;
use super::kind::Naming;
use super::{Change, Snapshot, Store, Transaction, pads};
use crate::error::{Error, Result};
use crate::git::lock::{self, Lock};
use crate::git::objects::BLOCK;
use crate::git::{Oid, names};
use crate::model::ids;

/// The folder, below `refs/padlog/`, of our copies of remotes' refs.
pub(super) const FETCHED: &str = "fetched/";

/// What one ref holds.
#[derive(Clone, Debug)]
pub struct Document {
    pub kind: Kind,
    /// The same in every clone. It is empty for the facts, and a journal's is its journal ref's key.
    pub uid: String,
    /// A pad's number or a run's id.
    pub id: String,
    pub title: String,
    /// Its ref below `refs/padlog/`. For one from elsewhere, the ref that it would like.
    pub name: String,
    pub tip: Oid,
}

/// A ref from elsewhere, of which only the name has been looked at.
#[derive(Clone, Debug)]
pub struct Offer {
    /// The whole name that it has there.
    pub source: String,
    pub kind: Kind,
    /// If its name tells.
    pub uid: Option<String>,
    /// The last component of the ref that it would like here, if its name tells.
    leaf: Option<String>,
    pub tip: Oid,
}

/// The documents that are here.
#[derive(Debug, Default)]
pub struct Catalogue {
    pub documents: Vec<Document>,
    /// Refs that cannot be read, each with the reason.
    pub damaged: Vec<(String, Error)>,
    places: HashMap<(Kind, String), usize>,
    ids: HashSet<(Kind, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Nothing in it is new here.
    Known,
    New,
    Advanced,
    Merged,
    Conflicted,
}

#[derive(Debug)]
pub struct Received {
    /// Under the name that it has here.
    pub document: Document,
    pub outcome: Outcome,
    pub revisions: u64,
    pub remarks: Vec<String>,
}

/// How to take in a document.
enum Step {
    Stay,
    Point { old: Option<Oid> },
    Merge { ours: Box<Snapshot>, edits: Vec<crate::git::objects::FileEdit> },
}

impl Kind {
    fn name_for(self, label: &str) -> String {
        format!("{}/{}", self.folder(), names::encode(label))
    }
}

impl Document {
    /// Under the ref that its bare id names.
    pub fn new(kind: Kind, uid: &str, id: &str, title: &str, tip: Oid) -> Self {
        let uid = uid.to_owned();
        let id = id.to_owned();
        let title = title.to_owned();
        let mut document = Self { kind, uid, id, title, name: String::new(), tip };
        document.name = document.bare_name();
        document
    }

    /// What people call it here.
    pub fn label(&self) -> String {
        match self.kind.naming() {
            Naming::BySession => self.uid.clone(),
            Naming::ById if self.name != self.bare_name() => ids::key(&self.id, &self.uid),
            Naming::ById | Naming::Single => self.id.clone(),
        }
    }

    fn bare_name(&self) -> String {
        match self.kind.naming() {
            Naming::Single => ref_name(self.kind, None),
            Naming::BySession => ref_name(self.kind, Some(&self.uid)),
            Naming::ById => self.kind.name_for(&self.id),
        }
    }

    fn has_id(&self) -> bool {
        self.kind.naming() == Naming::ById
    }

    /// Gives up the bare id, which another item has or wants too.
    pub fn become_twin(&mut self) {
        if self.has_id() {
            self.name = self.kind.name_for(&ids::key(&self.id, &self.uid));
        }
    }
}

impl Catalogue {
    pub fn find(&self, kind: Kind, uid: &str) -> Option<&Document> {
        self.places.get(&(kind, uid.to_owned())).map(|place| &self.documents[*place])
    }

    pub fn has_id(&self, kind: Kind, id: &str) -> bool {
        self.ids.contains(&(kind, id.to_owned()))
    }

    pub fn add(&mut self, document: Document) {
        self.places.entry((document.kind, document.uid.clone())).or_insert(self.documents.len());
        self.ids.insert((document.kind, document.id.clone()));
        self.documents.push(document);
    }
}

impl Store {
    /// Keeps other syncs and imports out, so that no document can arrive twice. It creates a
    /// separate store if there is none yet.
    pub fn begin_transfer(&self) -> Result<impl Sized + use<>> {
        self.begin_transfer_within(None)
    }

    /// Like [`Self::begin_transfer`], with another patience than the store's.
    pub fn begin_transfer_within(&self, patience: Option<Duration>) -> Result<impl Sized + use<>> {
        if !self.exists() {
            self.write(|_| Ok(()))?;
        }
        let patience = patience.unwrap_or(self.patience()?);
        Lock::take(&self.local_dir().join(lock::TRANSFERS), self.disk(), patience)
    }

    pub fn catalogue(&self) -> Result<Catalogue> {
        self.catalogue_of(|_| true)
    }

    pub fn shared_catalogue(&self) -> Result<Catalogue> {
        self.catalogue_of(Kind::is_shared)
    }

    fn catalogue_of(&self, is_wanted: fn(Kind) -> bool) -> Result<Catalogue> {
        let mut catalogue = Catalogue::default();
        let index = self.pad_index()?;
        for pad in index.pads.into_iter().rev() {
            let header = pad.header;
            let number = pad.id.number.to_string();
            let document =
                Document::new(Kind::Pad, &header.uid, &number, &header.title, pad.commit);
            catalogue.add(Document { name: pads::ref_name(&pad.id), ..document });
        }
        let damaged = index.failures.into_iter().map(|(id, error)| (pads::ref_name(&id), error));
        catalogue.damaged.extend(damaged);

        for &kind in Kind::ALL.iter().filter(|kind| **kind != Kind::Pad && is_wanted(**kind)) {
            for (name, tip) in self.refs_of(kind)? {
                match tip.and_then(|tip| self.identify(kind, leaf(&name), tip)) {
                    Ok(document) => catalogue.add(document),
                    Err(error) => catalogue.damaged.push((name, error)),
                }
            }
        }
        Ok(catalogue)
    }

    /// By their names below `refs/padlog/`.
    pub(super) fn refs_of(&self, kind: Kind) -> Result<Vec<(String, Result<Oid>)>> {
        self.refs_below("", kind)
    }

    /// The same for the refs that start with `prefix`, by their names without it.
    fn refs_below(&self, prefix: &str, kind: Kind) -> Result<Vec<(String, Result<Oid>)>> {
        let folder = format!("{prefix}{}", kind.folder());
        if kind.naming() == Naming::Single {
            let tip = self.tip(&folder).transpose();
            return Ok(Vec::from_iter(tip.map(|tip| (ref_name(kind, None), tip))));
        }
        let tips = self.tips(&folder)?.into_iter();
        Ok(tips.map(|(leaf, tip)| (ref_name(kind, Some(&leaf)), tip)).collect())
    }

    /// The document behind `offer`, if it is sound and has something new.
    pub fn examine(&self, offer: &Offer, here: &Catalogue) -> Result<Option<Document>> {
        let uid = match &offer.uid {
            Some(uid) => uid.clone(),
            None => self.identify(offer.kind, offer.leaf.as_deref(), offer.tip)?.uid,
        };
        let ours = here.find(offer.kind, &uid).map(|ours| ours.tip);
        if ours == Some(offer.tip) {
            return Ok(None);
        }
        let ours = ours.map(|tip| self.snapshot(tip)).transpose()?;
        let incoming = self.divergence(ours.as_ref(), &self.snapshot(offer.tip)?)?.incoming;
        if incoming.is_empty() {
            return Ok(None);
        }
        self.check_trees(&incoming)?;
        let document = self.inspect(offer.kind, offer.leaf.as_deref(), offer.tip)?;
        if document.uid != uid {
            return Err(crate::git::failure::damaged(format!("it holds the uid {}", document.uid)));
        }
        Ok(Some(document))
    }

    /// What [`Transaction::receive`] would do.
    pub fn foresee(&self, document: &Document, is_new: bool, change: &Change) -> Result<Received> {
        self.plan(document, is_new, change).map(|(received, _)| received)
    }

    /// At most what one revision like `tip` takes unpacked: a commit, a tree and its largest file.
    fn revision_bytes(&self, tip: Oid) -> u64 {
        let files = self.snapshot(tip).and_then(|tip| self.all_files(&tip)).unwrap_or_default();
        let size = |file| self.database().ok()?.objects.size(file).ok();
        3 * BLOCK + files.into_values().filter_map(size).max().unwrap_or(0)
    }

    fn plan(&self, document: &Document, is_new: bool, change: &Change) -> Result<(Received, Step)> {
        let mut document = document.clone();
        if is_new && document.has_id() {
            // A local write may have taken the id since the catalogue was made.
            if self.tip(&document.name)?.is_some() {
                document.become_twin();
            }
            if self.tip(&document.name)?.is_some() {
                document.name =
                    document.kind.name_for(&format!("{}-{}", document.id, document.uid));
            }
        }
        let theirs = self.snapshot(document.tip)?;
        let mut received =
            Received { document, outcome: Outcome::New, revisions: theirs.count, remarks: vec![] };
        let Some(ours) = self.latest(&received.document.name)? else {
            return Ok((received, Step::Point { old: None }));
        };
        let mut divergence = self.divergence(Some(&ours), &theirs)?;
        received.revisions = divergence.incoming.len() as u64;
        let step = if divergence.incoming.is_empty() {
            received.outcome = Outcome::Known;
            Step::Stay
        } else if divergence.ahead == 0 && theirs.revision > ours.revision {
            received.outcome = Outcome::Advanced;
            if received.document.kind == Kind::Pad {
                received.remarks.extend(self.pad_news(&ours, &theirs));
            }
            Step::Point { old: Some(ours.commit) }
        } else {
            let is_newer =
                |one: &Snapshot| divergence.bases.iter().all(|base| base.revision < one.revision);
            if let Some(base) = self.lookalike(&ours, &divergence.incoming).filter(is_newer) {
                divergence.bases = vec![base];
            }
            let sides = join::Sides { bases: &divergence.bases, ours: &ours, theirs: &theirs };
            let edits = self.join(sides, change.time, &mut received)?;
            Step::Merge { ours: Box::new(ours), edits }
        };
        Ok((received, step))
    }
}

impl Transaction<'_> {
    /// Takes `document` into the ref that it names. `change` describes a merge, if one is needed.
    pub fn receive(&self, document: &Document, is_new: bool, change: &Change) -> Result<Received> {
        let (mut received, step) = self.store.plan(document, is_new, change)?;
        let name = &received.document.name;
        let has_numbered_records = !document.kind.logs().is_empty();
        if has_numbered_records && !matches!(step, Step::Stay) {
            self.note_arrival(name)?;
        }
        match step {
            Step::Stay => return Ok(received),
            Step::Point { old } => self.point(name, old, document.tip)?,
            Step::Merge { ours, edits } => {
                let merged = Some((&self.store.snapshot(document.tip)?, received.revisions));
                received.document.tip =
                    self.commit_with(name, Some(&ours), merged, &edits, change)?.commit;
            }
        }
        self.count_unpacked(received.revisions * self.store.revision_bytes(document.tip), false);
        Ok(received)
    }
}

/// The kind and last component of a ref below `refs/padlog/`, if a document can have that name.
fn parse_name(name: &str) -> Option<(Kind, Option<&str>)> {
    let kind = Kind::of_ref(name)?;
    let leaf = leaf(name);
    let is_valid = match kind {
        Kind::Facts => leaf.is_none(),
        Kind::Pad => leaf.and_then(pads::id_of).is_some(),
        Kind::Audit | Kind::Journal => leaf.is_some_and(names::is_encoded),
    };
    is_valid.then_some((kind, leaf))
}

pub(super) fn leaf(name: &str) -> Option<&str> {
    name.split_once('/').map(|(_, leaf)| leaf)
}

fn ref_name(kind: Kind, leaf: Option<&str>) -> String {
    leaf.map_or_else(|| kind.folder().to_owned(), |leaf| format!("{}/{leaf}", kind.folder()))
}
