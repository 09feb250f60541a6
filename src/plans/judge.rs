//! What has become of each item. Git is asked only about the items that the caller asks about.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use super::code::{Code, Trail};
use crate::branches::{Ancestry, Base, Span};
use crate::error::Result;
use crate::git::Oid;
use crate::markdown::plan::{Mark, Plan};
use crate::model::session::{Moment, Session, State};
use crate::model::words::fold;
use crate::workspace::Workspace;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Open,
    Taken,
    Done(Code),
    /// The span is there if this call had to find it.
    Merged {
        commit: Oid,
        span: Option<Span>,
    },
}

/// Why an item's code is not in the caller's checkout, from the furthest off to the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    Open,
    Taken,
    Uncommitted,
    Absent,
    Unmerged,
    /// The base has it.
    Behind,
}

impl Lack {
    pub fn of(code: &Code) -> Self {
        match code {
            Code::Uncommitted => Self::Uncommitted,
            Code::Absent => Self::Absent,
            Code::None | Code::Committed(_) => Self::Unmerged,
        }
    }
}

pub struct Judge<'j> {
    pub ws: &'j Workspace,
    pub plan: Plan<'j>,
    pub(super) moment: Moment,
    clone_tag: Option<String>,
    base: OnceCell<Base>,
    outcomes: Vec<OnceCell<Outcome>>,
    takers: Vec<OnceCell<Option<Box<Session>>>>,
    pub(super) lacks: Vec<OnceCell<Option<Lack>>>,
    ancestries: RefCell<HashMap<Oid, Ancestry>>,
    /// How many items at the start of the plan's sequence are known to be in the caller's checkout.
    pub(super) present: Cell<usize>,
}

impl<'j> Judge<'j> {
    pub fn new(ws: &'j Workspace, body: &'j str) -> Result<Self> {
        let plan = Plan::of(body);
        Ok(Self {
            ws,
            moment: ws.moment()?,
            clone_tag: ws.presence.clone_tag(),
            base: OnceCell::new(),
            outcomes: vec![OnceCell::new(); plan.items.len()],
            takers: vec![OnceCell::new(); plan.items.len()],
            lacks: vec![OnceCell::new(); plan.items.len()],
            ancestries: RefCell::default(),
            present: Cell::new(0),
            plan,
        })
    }

    pub fn base(&self) -> &Base {
        self.base.get_or_init(|| self.ws.or_warn(self.ws.branches().base(None)))
    }

    pub fn mark(&self, place: usize) -> Option<&Mark> {
        self.plan.items[place].status.mark.as_ref()
    }

    /// Whether `mark` was made in this clone, or by hand.
    pub fn is_here(&self, mark: &Mark) -> bool {
        mark.clone.is_none() || mark.clone == self.clone_tag
    }

    /// The items that have a mark of the session `name` and are not closed. A person may have ticked one.
    pub fn taken_by(&self, name: &str) -> Vec<usize> {
        let name = fold(name);
        let is_its = |mark: &Mark| !mark.is_done && self.is_here(mark) && fold(&mark.by) == name;
        (0..self.plan.items.len()).filter(|place| self.mark(*place).is_some_and(is_its)).collect()
    }

    /// The one of those that is still to do.
    pub fn held_by(&self, name: &str) -> Option<usize> {
        self.taken_by(name).into_iter().find(|place| !self.plan.items[*place].status.is_ticked)
    }

    /// The session that has the item, if this clone knows it.
    pub fn taker(&self, place: usize) -> Option<&Session> {
        let find = || {
            let mark = self.mark(place).filter(|mark| !mark.is_done && self.is_here(mark))?;
            self.ws.presence.session_named(&mark.by).map(Box::new)
        };
        self.takers[place].get_or_init(find).as_deref()
    }

    /// Its taker is of this clone, and is not at work. A name that a person wrote may be anybody's.
    pub fn is_stalled(&self, place: usize) -> bool {
        match self.taker(place) {
            Some(taker) => !taker.is_at_work(self.moment),
            None => self.mark(place).is_some_and(|mark| mark.clone.is_some() && self.is_here(mark)),
        }
    }

    pub(super) fn trail(&self, place: usize) -> Option<Trail<'_>> {
        let mark = self.mark(place)?;
        let taker = self.taker(place);
        Some(Trail { ws: self.ws, base: self.base(), mark, taker, is_here: self.is_here(mark) })
    }

    /// Where git fails, an item is no further on than its line says, and its code counts as absent.
    pub fn outcome(&self, place: usize) -> &Outcome {
        self.outcomes[place].get_or_init(|| {
            let status = &self.plan.items[place].status;
            let (found, otherwise) = match (status.is_ticked, status.holder()) {
                (true, _) => (self.outcome_of_ticked(place), Outcome::Done(Code::Absent)),
                (false, Some(_)) => (self.outcome_of_taken(place), Outcome::Taken),
                (false, None) => return Outcome::Open,
            };
            self.ws.or_warn(found.map(Some)).unwrap_or(otherwise)
        })
    }

    fn outcome_of_ticked(&self, place: usize) -> Result<Outcome> {
        let Some(trail) = self.trail(place) else { return Ok(Outcome::Done(Code::None)) };
        let noted = trail.mark.merged.as_ref().map(|hex| self.ws.checkout.commit_starting(hex));
        if let Some(Some(commit)) = noted {
            for (_, tip) in &self.base().tips {
                if self.keeps(*tip, commit)? {
                    return Ok(Outcome::Merged { commit, span: None });
                }
            }
        }
        Ok(match trail.code()? {
            Code::Committed(span) => {
                self.merged(place, span)?.unwrap_or(Outcome::Done(Code::Committed(span)))
            }
            Code::Absent => match self.squash_of(place, &trail)? {
                Some(commit) => Outcome::Merged { commit, span: None },
                None => Outcome::Done(Code::Absent),
            },
            code => Outcome::Done(code),
        })
    }

    /// The commit of the base that squashed the item's branch, as it was then or after a later item.
    fn squash_of(&self, place: usize, trail: &Trail<'_>) -> Result<Option<Oid>> {
        for patch in self.chain(place).into_iter().filter_map(|mark| mark.patch.as_ref()) {
            for (_, tip) in &self.base().tips {
                if let Some(commit) =
                    self.ws.branches().arrival_of_patch(patch, trail.start(), *tip)?
                    && self.keeps(*tip, commit)?
                {
                    return Ok(Some(commit));
                }
            }
        }
        Ok(None)
    }

    /// With no tick, only commits that are surely its taker's, and all of its work, can finish it.
    fn outcome_of_taken(&self, place: usize) -> Result<Outcome> {
        let may_go_on = |taker: &Session| taker.is_live(self.moment) || taker.progress.is_offered();
        if self.taker(place).is_some_and(may_go_on) {
            return Ok(Outcome::Taken);
        }
        let Some(trail) = self.trail(place).filter(|trail| !self.base().is_named(trail.branch()))
        else {
            return Ok(Outcome::Taken);
        };
        let span = trail.commits_after(trail.start())?;
        Ok(match span.map(|span| self.merged(place, span)).transpose()?.flatten() {
            Some(merged)
                if !self.is_branch_shared(place, &trail)?
                    && trail.uncommitted_files()?.is_empty() =>
            {
                merged
            }
            _ => Outcome::Taken,
        })
    }

    /// Whether another has worked on its branch since it was taken.
    fn is_branch_shared(&self, place: usize, trail: &Trail<'_>) -> Result<bool> {
        let others = (0..self.plan.items.len()).filter(|other| *other != place);
        for mark in others.filter_map(|other| self.mark(other)) {
            if mark.branch.as_ref() != trail.branch() || mark.clone != trail.mark.clone {
                continue;
            }
            let end = mark.tip.as_ref().and_then(|hex| self.ws.checkout.commit_starting(hex));
            let is_earlier = match end.zip(trail.start()) {
                Some((end, start)) => {
                    mark.by == trail.mark.by || self.ws.branches().contains(start, end)?
                }
                None => mark.is_done && !mark.is_uncommitted,
            };
            if !is_earlier {
                return Ok(true);
            }
        }
        let Some(taker) = trail.taker else { return Ok(false) };
        let has_come_since = |other: &Session| {
            other.id != taker.id
                && other.parent.is_none()
                && other.branch.as_ref() == trail.branch()
                && *other.progress.state() != State::Idle
                && Some(other.touched_at) > taker.plan.as_ref().map(|link| link.taken_at)
        };
        Ok(self.ws.presence.sessions().iter().any(has_come_since))
    }

    fn merged(&self, place: usize, span: Span) -> Result<Option<Outcome>> {
        for (_, tip) in &self.base().tips {
            if let Some(commit) = self.arrival(place, span, *tip)? {
                return Ok(Some(Outcome::Merged { commit, span: Some(span) }));
            }
        }
        Ok(None)
    }

    /// The commit by which the item's code came into `target`.
    pub(super) fn arrival(&self, place: usize, span: Span, target: Oid) -> Result<Option<Oid>> {
        let carriers =
            self.trail(place).map(|trail| trail.places()).transpose()?.unwrap_or_default();
        let carriers = [carriers, Vec::from_iter(self.last_tip(place))].concat();
        Ok(self.ws.branches().arrival(span, &carriers, target)?.map(|merged| merged.commit))
    }

    /// Where the last item ends that followed this one on its branch. That may be all
    /// that is left of a branch that was squashed and deleted.
    fn last_tip(&self, place: usize) -> Option<Oid> {
        self.ws.checkout.commit_starting(self.chain(place).last()?.tip.as_ref()?)
    }

    /// The item's mark, and those of the finished items that followed it on its branch.
    fn chain(&self, place: usize) -> Vec<&Mark> {
        let own = self.mark(place);
        let branch = own.and_then(|mark| mark.branch.as_ref());
        let marks = self.plan.items.iter().filter_map(|item| item.status.mark.as_ref());
        let by_start: HashMap<_, _> = marks
            .filter(|mark| {
                mark.branch.as_ref() == branch && mark.tip.is_some() && mark.start != mark.tip
            })
            .filter_map(|mark| Some((mark.start.as_ref()?, mark)))
            .collect();
        let chain = std::iter::successors(own, |mark| by_start.get(mark.tip.as_ref()?).copied());
        chain.take(by_start.len() + 1).collect()
    }

    pub(super) fn keeps(&self, tip: Oid, commit: Oid) -> Result<bool> {
        let mut ancestries = self.ancestries.borrow_mut();
        ancestries.entry(tip).or_insert_with(|| Ancestry::of(tip)).keeps(self.ws.branches(), commit)
    }
}
