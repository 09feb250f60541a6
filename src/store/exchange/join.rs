//! The tree of a merge, as edits to the tree of the side that came.
//!
//! Starting from that side keeps a remote's logs append-only, so the order of events that
//! others have seen never changes.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{Kind, Outcome, Received};
use crate::error::{Error, Result};
use crate::markdown::pad_merge;
use crate::model::audit::{ChecklistItem, Notes, merge};
use crate::model::limits;
use crate::model::pad::State;
use crate::model::three_way::pick;
use crate::store::objects::FileEdit;
use crate::store::{Oid, Snapshot, Store, audits, facts, journals, pads};

#[derive(Clone, Copy)]
pub struct Sides<'s> {
    /// Absent if the two started apart, as the facts of two clones do.
    pub base: Option<&'s Snapshot>,
    pub ours: &'s Snapshot,
    pub theirs: &'s Snapshot,
}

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
                let only_ours = facts::LOG.lines_missing(self, sides.ours, sides.theirs)?;
                facts::LOG.append_lines(self, Some(sides.theirs), only_ours)
            }
            Kind::Audit => self.join_runs(sides, received),
            Kind::Journal => self.join_shelves(sides, now, received),
        }
    }

    fn join_pads(&self, sides: Sides<'_>, received: &mut Received) -> Result<Vec<FileEdit>> {
        let read = |snapshot| self.parse_pad(self.pad_file(snapshot)?);
        // A fixed order makes the same text whichever clone merges.
        let mut tips = [sides.ours, sides.theirs];
        tips.sort_by_key(|tip| (tip.revision, tip.commit));
        let labels = tips.map(|tip| {
            format!("r{} by {} ({:.8})", tip.revision, tip.actor, tip.commit.to_string())
        });
        let [(first, first_yaml), (second, second_yaml)] = [read(tips[0])?, read(tips[1])?];
        let (base, base_yaml) = sides.base.and_then(|base| read(base).ok()).unzip();
        let (pad, collided) =
            pad_merge::join(base.as_ref(), [&first, &second], [&labels[0], &labels[1]]);
        limits::PAD.check(&pad.body).map_err(|error| Error {
            message: format!("the two sides do not fit together: {error}"),
            hint: "move some of the pad's text here into a new pad".into(),
            ..error
        })?;
        if collided {
            received.outcome = Outcome::Conflicted;
        }
        if pad.header.state != State::Active && first.header.state != second.header.state {
            received.remarks.push(format!(
                "one side changed it, and the other moved it: it is {}",
                pad.header.state
            ));
        }
        received.document.title.clone_from(&pad.header.title);
        let yaml = pads::joined_front_matter(base_yaml.as_deref(), [&first_yaml, &second_yaml])?;
        Ok(vec![pads::file_of(&pad, &yaml)?])
    }

    fn join_runs(&self, sides: Sides<'_>, received: &mut Received) -> Result<Vec<FileEdit>> {
        let Sides { base, ours, theirs } = sides;
        let (mut edits, _) = self.join_files(sides, |path| path.starts_with(audits::REVIEWED))?;

        let handoffs = audits::HANDOFFS.lines_missing(self, ours, theirs)?;
        if !handoffs.is_empty() {
            edits.extend(audits::HANDOFFS.append_lines(self, Some(theirs), handoffs)?);
        }
        let our_notes = audits::NOTES.lines_missing(self, ours, theirs)?;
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
        let (old, their_items) =
            (base.and_then(|base| items(base).ok()).unwrap_or_default(), items(theirs)?);
        let checklist = merge::checklists(&old, [&their_items, &items(ours)?]);
        if checklist != their_items {
            edits.push(audits::json_file(audits::CHECKLIST, &checklist)?);
        }
        Ok(edits)
    }

    /// A session has one live journal. If both sides wrote to it, the other becomes an archive.
    fn join_shelves(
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
        let base = sides.base.map(|base| self.all_files(base)).transpose()?.unwrap_or_default();
        let (ours, theirs) = (self.all_files(sides.ours)?, self.all_files(sides.theirs)?);
        let paths: BTreeSet<_> =
            ours.keys().chain(theirs.keys()).filter(|path| is_wanted(path)).collect();
        let (mut edits, mut collisions) = (Vec::new(), BTreeMap::new());
        for path in paths {
            let (our, their) = (ours.get(path).copied(), theirs.get(path).copied());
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

type Collisions = BTreeMap<String, [Oid; 2]>;
