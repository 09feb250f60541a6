//! One piece of work on a branch, and whether another history has it, however it got there.

use super::Branches;
use super::base::Base;
use super::merged::{Fate, Merged, Sought};
use crate::error::Result;
use crate::git::Oid;

/// So many of the places where a branch has lately been are asked.
const MOST_PLACES: usize = 4;

/// What changes from `start` to `tip`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: Oid,
    pub tip: Oid,
}

impl Branches {
    /// The work that led from `start` to `tip`. What it took in from the base on the way is none of it.
    pub fn span(&self, base: &Base, start: Option<Oid>, tip: Oid) -> Result<Span> {
        let forks =
            base.commit().map(|base| self.forks(base, tip)).transpose()?.unwrap_or_default();
        let fork = forks.first().copied().filter(|fork| *fork != tip);
        let start = match start {
            Some(start) if self.contains(tip, start)? => match fork {
                Some(fork) if !self.contains(start, fork)? => fork,
                _ => start,
            },
            _ => fork.unwrap_or(tip),
        };
        Ok(Span { start, tip })
    }

    /// How `span` came into `target`. It may have come as a part of one of `carriers`, which are later
    /// tips of its branch.
    pub fn arrival(&self, span: Span, carriers: &[Oid], target: Oid) -> Result<Option<Merged>> {
        match self.fate_of_span(span, target)? {
            Fate::Merged(merged) => return Ok(Some(merged)),
            Fate::Reverted(_) => return Ok(None),
            Fate::Open => {}
        }
        for &tip in carriers.iter().filter(|tip| **tip != span.tip) {
            let Some(&start) = self.forks(target, tip)?.first() else { continue };
            let Fate::Merged(outer) = self.fate_of_span(Span { start, tip }, target)? else {
                continue;
            };
            if let Fate::Merged(inner) = self.fate_of_span(span, tip)? {
                return Ok(Some(Merged {
                    is_certain: inner.is_certain && outer.is_certain,
                    ..outer
                }));
            }
        }
        Ok(None)
    }

    /// The commit of `target` that made the change with this patch id. It finds squashed work
    /// whose own commits this clone has never had.
    pub fn arrival_of_patch(
        &self,
        id: &str,
        start: Option<Oid>,
        target: Oid,
    ) -> Result<Option<Oid>> {
        let fate = self.standings.get_or(&self.key(format_args!("patch {id} {target}")), || {
            Ok(match self.checkout.commit_with_patch(id, start, target)? {
                Some(commit) => Fate::Merged(Merged::by(&self.checkout.read_commit(commit)?, true)),
                None => Fate::Open,
            })
        })?;
        Ok(match fate {
            Fate::Merged(merged) => Some(merged.commit),
            Fate::Open | Fate::Reverted(_) => None,
        })
    }

    fn fate_of_span(&self, Span { start, tip }: Span, target: Oid) -> Result<Fate> {
        self.standings.get_or(&self.key(format_args!("span {start} {tip} {target}")), || {
            let checkout = &self.checkout;
            let differences = checkout.differences(start, tip)?;
            let gained = self.gained_since(tip, target)?;
            // With no change of its own, it is what it started from.
            let last = if differences.is_empty() { start } else { tip };
            if !self.contains(target, last)? {
                let commits = checkout.commits_between(Some(start), tip)?;
                let sought = Sought {
                    tip,
                    differences: &differences,
                    commits: &commits,
                    is_deleted_upstream: false,
                };
                return self.follow(&sought, Fate::Open, &gained);
            }
            let merged = Fate::Merged(Merged::by(&checkout.read_commit(last)?, true));
            let place = gained
                .partition_point(|commit| !checkout.or_report(checkout.contains(*commit, tip)));
            self.follow(&Sought::merged(tip, &differences), merged, &gained[place..])
        })
    }

    /// Whether a commit was made on `branch` between `start` and `tip`. It may only have caught up with the base.
    pub fn has_own_commits(&self, base: &Base, branch: &str, start: Oid, tip: Oid) -> Result<bool> {
        if self.contains(start, tip)? {
            return Ok(false);
        }
        let log =
            self.checkout.tip_of(branch).map(|_| self.checkout.reflog(branch)).unwrap_or_default();
        if let Some(since) = log.iter().position(|step| step.to == start) {
            return Ok(log[..since].iter().any(|step| step.is_new_work()));
        }
        let mut made = self.gained_since(start, tip)?;
        made.retain(|id| {
            self.checkout.read_commit(*id).is_ok_and(|commit| commit.parents.len() == 1)
        });
        let was_forwarded = match self.line_named(base, branch) {
            Some(line) => {
                self.standing(base, &line, tip)?.merged().is_some_and(|merged| merged.commit == tip)
            }
            None => self.tip_when_merged(base, branch, Some(start))? == Some(tip),
        };
        for (_, base) in base.tips.iter().filter(|_| !was_forwarded) {
            let of_base = self.gained_since(start, *base)?;
            made.retain(|commit| !of_base.contains(commit));
        }
        Ok(!made.is_empty())
    }

    /// Where `branch` is, and where it has lately been. For one that was deleted, it is the last that is
    /// known of it from `start` on, of which the caller may have `seen` some.
    pub fn places_of(
        &self,
        base: &Base,
        branch: &str,
        start: Option<Oid>,
        seen: &[Oid],
    ) -> Result<Vec<Oid>> {
        let sighting = self.key(format_args!("sighting {branch} {start:?}"));
        if let Some(line) = self.line_named(base, branch) {
            let log = self.checkout.reflog(&line.name());
            let past = log.iter().map(|step| step.to).take_while(|place| Some(*place) != start);
            let mut places: Vec<_> = line.head.into_iter().chain(past.take(MOST_PLACES)).collect();
            places.dedup();
            if self.standings.get(&sighting) != Some(line.head) {
                self.standings.put(&sighting, &line.head);
            }
            return Ok(places);
        }
        // The best comes first, as a rebase may have left the others behind.
        let mut traces = Vec::from_iter(self.tip_when_merged(base, branch, start)?);
        traces.extend(self.checkout.last_checked_out(branch));
        traces.extend(self.standings.get::<Oid>(&sighting));
        traces.extend(seen);
        let mut last = start;
        for trace in traces.into_iter().filter(|trace| self.checkout.read_commit(*trace).is_ok()) {
            if last.map_or(Ok(true), |known| self.contains(trace, known))? {
                last = Some(trace);
            }
        }
        Ok(Vec::from_iter(last.filter(|last| Some(*last) != start)))
    }

    /// As the base's reflog or a merge's message tells.
    fn tip_when_merged(
        &self,
        base: &Base,
        branch: &str,
        start: Option<Oid>,
    ) -> Result<Option<Oid>> {
        let forwarded = format!("merge {branch}: Fast-forward");
        for (name, tip) in &base.tips {
            if let Some(step) =
                self.checkout.reflog(name).iter().find(|step| step.message == forwarded)
            {
                return Ok(Some(step.to));
            }
            let gained = start.map(|start| self.gained_since(start, *tip)).transpose()?;
            for commit in gained.into_iter().flatten().rev() {
                if let Some(tip) = self.checkout.read_commit(commit)?.merged_tip_of(branch) {
                    return Ok(Some(tip));
                }
            }
        }
        Ok(None)
    }
}
