//! Whether an item is ready. That depends on who asks: its prerequisites' code must be in their checkout.

use super::code::Code;
use super::judge::{Judge, Lack, Outcome};
use crate::error::Result;
use crate::model::session::PadLink;

pub struct Opening {
    pub place: usize,
    /// What a session's ledger knows it by.
    pub key: String,
}

impl Judge<'_> {
    pub fn is_ready(&self, place: usize) -> bool {
        *self.outcome(place) == Outcome::Open
            && self.plan.order.flaw(place).is_none()
            && self.wants(place).next().is_none()
    }

    /// Whether it would be ready once the caller has merged the base.
    pub fn is_ready_on_base(&self, place: usize) -> bool {
        *self.outcome(place) == Outcome::Open
            && self.plan.order.flaw(place).is_none()
            && self.wants(place).all(|(_, lack)| lack == Lack::Behind)
    }

    /// The first item that the caller could take now, or else once it has merged the base.
    pub fn opening(&self, plan: &PadLink) -> Option<Opening> {
        let mut places = 0..self.plan.items.len();
        let ready = places.clone().find(|place| self.is_ready(*place));
        let place = ready.or_else(|| places.find(|place| self.is_ready_on_base(*place)))?;
        let key =
            format!("item {} {} {}", plan.uid, self.plan.items[place].name(), ready.is_some());
        Some(Opening { place, key })
    }

    /// The items that it waits for. One may come twice.
    pub fn wants(&self, place: usize) -> impl Iterator<Item = (usize, Lack)> {
        let earlier = self.plan.order.earlier(place);
        while earlier.get(self.present.get()).is_some_and(|next| self.lack(*next).is_none()) {
            self.present.set(self.present.get() + 1);
        }
        let unproven = earlier.get(self.present.get()..).unwrap_or_default();
        let prerequisites = self.plan.order.stated(place).iter().chain(unproven);
        prerequisites.filter_map(|&prerequisite| Some((prerequisite, self.lack(prerequisite)?)))
    }

    fn lack(&self, place: usize) -> Option<Lack> {
        *self.lacks[place].get_or_init(|| {
            let lack = match self.outcome(place) {
                Outcome::Open => return Some(Lack::Open),
                Outcome::Taken => return Some(Lack::Taken),
                Outcome::Done(Code::None) => return None,
                Outcome::Done(code) => Lack::of(code),
                Outcome::Merged { .. } => Lack::Behind,
            };
            (!self.ws.or_warn(self.is_in_checkout(place))).then_some(lack)
        })
    }

    fn is_in_checkout(&self, place: usize) -> Result<bool> {
        let Some(trail) = self.trail(place) else { return Ok(false) };
        let head = self.ws.checkout.head().commit;
        let code = match (self.outcome(place), head) {
            (Outcome::Merged { commit, .. }, Some(head)) if self.keeps(head, *commit)? => {
                return Ok(true);
            }
            (Outcome::Merged { span: Some(span), .. }, _) => Code::Committed(*span),
            (Outcome::Done(code), _) => code.clone(),
            _ => trail.code()?,
        };
        match (code, head) {
            (Code::Committed(span), Some(head)) => Ok(self.arrival(place, span, head)?.is_some()),
            (Code::Uncommitted, _) => {
                let is_own = trail.worktree().is_some_and(|worktree| worktree.is_own);
                Ok(is_own && !trail.uncommitted_files()?.is_empty())
            }
            _ => Ok(false),
        }
    }
}
