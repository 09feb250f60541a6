//! The tree of a merge, as edits to the tree of the side that came.
//!
//! Starting from that side keeps a remote's logs append-only, so the order of events that
//! others have seen never changes.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{Outcome, Received};
use crate::error::{Error, Result};
use crate::git::Oid;
use crate::git::objects::FileEdit;
use crate::markdown::pad_merge;
use crate::markdown::plan;
use crate::model::audit::{ChecklistItem, Notes, merge};
use crate::model::limits;
use crate::model::pad::Pad;
use crate::model::three_way::pick;
use crate::store::jsonl::Log;
use crate::store::{Kind, Snapshot, Store, audits, facts, journals, pads};

#[derive(Clone, Copy)]
pub struct Sides<'s> {
    /// Highest first. There is none if the two started apart, as the facts of two clones do, and
    /// several if each has merged the other by way of another remote or a backup.
    pub bases: &'s [Snapshot],
    pub ours: &'s Snapshot,
    pub theirs: &'s Snapshot,
}

/// Bounds the work on a tangled history. Each level down merges one base fewer.
const MOST_BASES: usize = 6;

/// A pad as one commit has it.
struct Version {
    snapshot: Snapshot,
    pad: Pad,
    yaml: String,
}

type Collisions = BTreeMap<String, [Oid; 2]>;

impl Store {
    pub(super) fn join(
        &self,
        sides: Sides<'_>,
        now: Timestamp,
        received: &mut Received,
    ) -> Result<Vec<FileEdit>> {
        received.outcome = Outcome::Merged;
        match received.document.kind {
            Kind::Pad => self.join_pads(sides, received),
            Kind::Facts => {
                let only_ours = self.only_ours(facts::LOG, sides)?;
                facts::LOG.append_lines(self, Some(sides.theirs), only_ours)
            }
            Kind::Audit => self.join_runs(sides, received),
            Kind::Journal => self.join_journal_refs(sides, now, received),
        }
    }

    fn only_ours(&self, log: Log, sides: Sides<'_>) -> Result<Vec<Vec<u8>>> {
        log.lines_missing(self, log.lines(self, sides.ours)?, Some(sides.theirs))
    }

    fn version(&self, snapshot: &Snapshot) -> Result<Version> {
        let (pad, yaml) = self.parse_pad(self.pad_file(snapshot)?)?;
        Ok(Version { snapshot: snapshot.clone(), pad, yaml })
    }

    /// Several bases are merged into one, or what only some of them have would count as new.
    fn common_version(&self, bases: &[Snapshot], depth: usize) -> Option<Version> {
        let versions = bases.iter().filter_map(|base| self.version(base).ok());
        versions.take(MOST_BASES.saturating_sub(depth).max(1)).reduce(|one, other| {
            let older = self.divergence(Some(&one.snapshot), &other.snapshot).unwrap_or_default();
            let base = self.common_version(&older.bases, depth + 1);
            Version { pad: joined(base.as_ref(), [&one, &other]).0, ..one }
        })
    }

    fn join_pads(&self, sides: Sides<'_>, received: &mut Received) -> Result<Vec<FileEdit>> {
        let ours = self.version(sides.ours)?;
        let theirs = self.version(sides.theirs)?;
        let base = self.common_version(sides.bases, 0);
        let (pad, collided) = joined(base.as_ref(), [&ours, &theirs]);
        limits::PAD.check(&pad.body).map_err(|error| Error {
            message: format!("the two sides do not fit together: {error}"),
            hint: "move some of the pad's text here into a new pad".into(),
            ..error
        })?;
        received.remarks.extend(news(&ours.pad, &pad).filter(|_| !collided));
        if collided {
            received.outcome = Outcome::Conflicted;
        }
        received.document.title.clone_from(&pad.header.title);
        let base = base.as_ref().map(|base| &*base.yaml);
        let yaml = pads::joined_front_matter(base, [&theirs.yaml, &ours.yaml])?;
        Ok(vec![pads::file_of(&pad, &yaml)?])
    }

    /// What a person must be told of a pad that moves forward from `ours` to `theirs`.
    pub(super) fn pad_news(&self, ours: &Snapshot, theirs: &Snapshot) -> Option<String> {
        news(&self.version(ours).ok()?.pad, &self.version(theirs).ok()?.pad)
    }

    fn join_runs(&self, sides: Sides<'_>, received: &mut Received) -> Result<Vec<FileEdit>> {
        let base = sides.bases.first();
        let Sides { ours, theirs, .. } = sides;
        let (mut edits, _) = self.join_files(sides, |path| path.starts_with(audits::REVIEWED))?;

        let handoffs = self.only_ours(audits::HANDOFFS, sides)?;
        if !handoffs.is_empty() {
            edits.extend(audits::HANDOFFS.append_lines(self, Some(theirs), handoffs)?);
        }
        let our_notes = self.only_ours(audits::NOTES, sides)?;
        let mut notes = audits::NOTES.read(self, Some(theirs), &mut Vec::new())?;
        notes.extend(our_notes.iter().filter_map(|line| serde_json::from_slice(line).ok()));
        edits.extend(audits::NOTES.append_lines(self, Some(theirs), our_notes)?);

        let old = base.and_then(|base| self.inventory(base).ok()).unwrap_or_default();
        let inventories = [&self.inventory(theirs)?, &self.inventory(ours)?];
        let (inventory, remarks) = merge::inventories(&old, inventories, &Notes::new(notes));
        edits.push(audits::json_file(audits::INVENTORY, &inventory)?);
        received.remarks.extend(remarks);

        let items = |snapshot| {
            self.json::<Vec<ChecklistItem>>(snapshot, audits::CHECKLIST)
                .map(Option::unwrap_or_default)
        };
        let old = base.and_then(|base| items(base).ok()).unwrap_or_default();
        let their_items = items(theirs)?;
        let checklist = merge::checklists(&old, [&their_items, &items(ours)?]);
        if checklist != their_items {
            edits.push(audits::json_file(audits::CHECKLIST, &checklist)?);
        }
        Ok(edits)
    }

    /// A session has one live journal. If both sides wrote to it, the other becomes an archive.
    fn join_journal_refs(
        &self,
        sides: Sides<'_>,
        now: Timestamp,
        received: &mut Received,
    ) -> Result<Vec<FileEdit>> {
        let (mut edits, collisions) = self.join_files(sides, |_| true)?;
        if let Some([ours, theirs]) = collisions.get(journals::LIVE) {
            let archive = journals::archive_name(&received.document.uid, now);
            edits.push((journals::LIVE.to_owned(), Some(self.blob(*ours)?)));
            edits.push((format!("{}/{archive}", journals::ARCHIVED), Some(self.blob(*theirs)?)));
            received.remarks.push(format!("the journal that came is now the archive {archive}"));
        }
        Ok(edits)
    }

    /// Whole files, each from the side that changed it. Where both did, theirs stays, and the two
    /// are returned, ours first.
    fn join_files(
        &self,
        sides: Sides<'_>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<(Vec<FileEdit>, Collisions)> {
        let base =
            sides.bases.first().map(|base| self.all_files(base)).transpose()?.unwrap_or_default();
        let ours = self.all_files(sides.ours)?;
        let theirs = self.all_files(sides.theirs)?;
        let paths: BTreeSet<_> =
            ours.keys().chain(theirs.keys()).filter(|path| is_wanted(path)).collect();
        let mut edits = Vec::new();
        let mut collisions = BTreeMap::new();
        for path in paths {
            let our = ours.get(path).copied();
            let their = theirs.get(path).copied();
            match (pick(Some(base.get(path).copied()), [our, their]), our, their) {
                (None, Some(our), Some(their)) => {
                    collisions.insert(path.clone(), [our, their]);
                }
                // A change outweighs a removal.
                (picked, ..) if picked.unwrap_or(our.or(their)) != their => {
                    edits.push((path.clone(), our.map(|blob| self.blob(blob)).transpose()?));
                }
                _ => {}
            }
        }
        Ok((edits, collisions))
    }
}

/// The two as one, and whether they collided.
fn joined(base: Option<&Version>, [ours, theirs]: [&Version; 2]) -> (Pad, bool) {
    let texts = [base.map_or("", |base| &base.pad.body), &ours.pad.body, &theirs.pad.body];
    let [base_text, our_text, their_text] = plan::settle(texts);
    let with = |version: &Version, body| Pad { header: version.pad.header.clone(), body };
    let mut sides =
        [(&ours.snapshot, with(ours, our_text)), (&theirs.snapshot, with(theirs, their_text))];
    // A fixed order makes the same text whichever clone merges.
    sides.sort_by_key(|(snapshot, _)| (snapshot.revision, snapshot.commit));
    let [first, second] = sides.each_ref().map(|(snapshot, _)| {
        format!("r{} by {} ({:.8})", snapshot.revision, snapshot.actor, snapshot.commit.to_string())
    });
    let base = base.map(|base| with(base, base_text));
    pad_merge::join(base.as_ref(), sides.each_ref().map(|(_, pad)| pad), [&first, &second])
}

fn news(before: &Pad, after: &Pad) -> Option<String> {
    let before = &before.header;
    let after = &after.header;
    let moved = (before.state != after.state).then(|| format!("its state is now {}", after.state));
    moved.or_else(|| (after.conflicted && !before.conflicted).then(|| "it is conflicted".into()))
}
