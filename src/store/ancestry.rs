//! How two revisions relate. Only parents count, never clocks.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Snapshot, Store};
use crate::error::Result;
use crate::git::Oid;

/// From which of the two tips a commit can be reached.
const FROM_TIP: u8 = 1;
const FROM_OTHER: u8 = 2;
const FROM_BOTH: u8 = FROM_TIP | FROM_OTHER;
const BELOW_A_BASE: u8 = FROM_BOTH | 4;

/// What two histories do not share.
#[derive(Debug, Default)]
pub struct Divergence {
    /// How many commits only our side has.
    pub ahead: u64,
    /// The commits that only their side has, highest revision first.
    pub incoming: Vec<Snapshot>,
    /// The commits that both have and that no other such commit descends from, highest first.
    pub bases: Vec<Snapshot>,
}

impl Store {
    /// The commits that `tip` has and `other` lacks, highest revision first.
    pub fn since(
        &self,
        tip: &Snapshot,
        other: &Snapshot,
    ) -> impl Iterator<Item = Result<Snapshot>> {
        self.walk(tip, other).filter_map(|step| {
            step.map(|(snapshot, reach)| (reach == FROM_TIP).then_some(snapshot)).transpose()
        })
    }

    pub(super) fn divergence(
        &self,
        ours: Option<&Snapshot>,
        theirs: &Snapshot,
    ) -> Result<Divergence> {
        let mut divergence = Divergence::default();
        let Some(ours) = ours else {
            divergence.incoming = self.history(theirs).collect::<Result<_>>()?;
            return Ok(divergence);
        };
        for step in self.walk(theirs, ours) {
            match step? {
                (snapshot, FROM_TIP) => divergence.incoming.push(snapshot),
                (_, FROM_OTHER) => divergence.ahead += 1,
                (snapshot, FROM_BOTH) => divergence.bases.push(snapshot),
                _ => {}
            }
        }
        Ok(divergence)
    }

    /// The newest revision of `ours` that is one of `incoming` in all but its id. Two clones have
    /// such revisions if different releases imported the same data there.
    pub(super) fn lookalike(&self, ours: &Snapshot, incoming: &[Snapshot]) -> Option<Snapshot> {
        let theirs: HashSet<_> = incoming.iter().map(|one| (one.tree, one.time)).collect();
        let lowest = incoming.last()?.revision;
        let ours = self.history(ours).map_while(Result::ok);
        let mut candidates = ours.take_while(|one| one.revision >= lowest);
        candidates.find(|one| theirs.contains(&(one.tree, one.time)))
    }

    /// Both histories, highest revision first, until all that is left lies below a base.
    ///
    /// A parent's number is below its child's, so a commit's reach is final when its turn comes.
    /// If a hand-made commit breaks that, a shared commit may pass for unshared, never the reverse.
    fn walk(
        &self,
        tip: &Snapshot,
        other: &Snapshot,
    ) -> impl Iterator<Item = Result<(Snapshot, u8)>> {
        let mut reach: HashMap<Oid, u8> = HashMap::new();
        let mut frontier = BTreeMap::new();
        for (start, mark) in [(tip, FROM_TIP), (other, FROM_OTHER)] {
            *reach.entry(start.commit).or_default() |= mark;
            frontier.insert((start.revision, start.commit), start.clone());
        }
        std::iter::from_fn(move || {
            frontier.keys().find(|(_, commit)| reach[commit] != BELOW_A_BASE)?;
            let (_, next) = frontier.pop_last()?;
            let own = reach[&next.commit];
            let mark = if own == FROM_BOTH { BELOW_A_BASE } else { own };
            for parent in &next.parents {
                let known = reach.entry(*parent).or_default();
                if *known | mark != *known {
                    *known |= mark;
                    match self.snapshot(*parent) {
                        Ok(parent) => frontier.insert((parent.revision, parent.commit), parent),
                        Err(error) => return Some(Err(error)),
                    };
                }
            }
            Some(Ok((next, own)))
        })
    }
}
