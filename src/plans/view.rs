//! An item as it is shown, with the reason for its state.

use schemars::JsonSchema;
use serde::Serialize;

use super::code::Code;
use super::judge::{Judge, Lack, Outcome};
use crate::bounds;
use crate::error::{advice, command};
use crate::model::keyword::keywords;
use crate::model::session::State;
use crate::model::text::{shell_word, shorten};

const MOST_NAMED: usize = 3;
const MOST_AFTER: usize = 50;

keywords! {
    ItemState, "state" {
        Ready = "ready",
        Waiting = "waiting",
        Taken = "taken",
        Done = "done",
        Merged = "merged",
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "PlanItem")]
pub struct ItemView {
    /// Its id, or else the start of its text.
    pub name: String,
    pub text: String,
    pub state: ItemState,
    /// The names of the items that it comes right after.
    pub after: Vec<String>,
    pub by: Option<String>,
    pub branch: Option<String>,
    /// What it waits for, or what is amiss with it.
    pub reason: Option<String>,
    /// It is taken, and its taker has gone.
    pub stalled: bool,
    /// It is in a cycle or names an unknown item, so it cannot be ready as the plan is written.
    pub flawed: bool,
    /// It was taken in another clone.
    pub elsewhere: bool,
}

/// How many items are in each state.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct PlanProgress {
    pub total: usize,
    pub ready: usize,
    pub waiting: usize,
    pub taken: usize,
    pub done: usize,
    pub merged: usize,
}

impl Judge<'_> {
    pub fn state(&self, place: usize) -> ItemState {
        match self.outcome(place) {
            Outcome::Open if self.is_ready(place) => ItemState::Ready,
            Outcome::Open => ItemState::Waiting,
            Outcome::Taken => ItemState::Taken,
            Outcome::Done(_) => ItemState::Done,
            Outcome::Merged { .. } => ItemState::Merged,
        }
    }

    pub fn progress(&self) -> PlanProgress {
        let states: Vec<_> = (0..self.plan.items.len()).map(|place| self.state(place)).collect();
        let count = |wanted| states.iter().filter(|state| **state == wanted).count();
        PlanProgress {
            total: states.len(),
            ready: count(ItemState::Ready),
            waiting: count(ItemState::Waiting),
            taken: count(ItemState::Taken),
            done: count(ItemState::Done),
            merged: count(ItemState::Merged),
        }
    }

    pub fn view(&self, place: usize) -> ItemView {
        let item = &self.plan.items[place];
        let state = self.state(place);
        let trail = self.trail(place).filter(|_| state >= ItemState::Taken);
        let after = self.plan.order.after(place);
        let nearest = &after[after.len().saturating_sub(MOST_AFTER)..];
        let stalled = state == ItemState::Taken && self.is_stalled(place);
        ItemView {
            name: item.name(),
            text: shorten(&item.text, bounds::SUMMARY),
            state,
            after: nearest.iter().map(|place| self.plan.items[*place].name()).collect(),
            by: trail.as_ref().map(|trail| trail.mark.by.clone()),
            branch: trail.as_ref().and_then(|trail| trail.branch().cloned()),
            reason: match self.outcome(place) {
                Outcome::Open => self.why_it_waits(place),
                Outcome::Taken => stalled.then(|| self.why_stalled(place)),
                Outcome::Done(Code::None) | Outcome::Merged { .. } => None,
                Outcome::Done(code) => {
                    Some(format!("{} is {}", item.name(), self.whereabouts(place, Lack::of(code))))
                }
            },
            stalled,
            flawed: state == ItemState::Waiting && self.plan.order.flaw(place).is_some(),
            elsewhere: trail.is_some_and(|trail| !trail.is_here),
        }
    }

    pub fn why_it_waits(&self, place: usize) -> Option<String> {
        if let Some(flaw) = self.plan.order.flaw(place) {
            return Some(flaw.to_owned());
        }
        let name = |place: usize| self.plan.items[place].name();
        let is_behind = self.wants(place).all(|(_, lack)| lack == Lack::Behind);
        let mut wanted = Vec::new();
        for want in self.wants(place).filter(|(_, lack)| is_behind || *lack != Lack::Behind) {
            if !wanted.contains(&want) {
                wanted.push(want);
            }
            if wanted.len() > MOST_NAMED {
                break;
            }
        }
        let rest = if wanted.len() > MOST_NAMED { " and more" } else { "" };
        wanted.truncate(MOST_NAMED);
        let names: Vec<_> = wanted.iter().map(|(wanted, _)| name(*wanted)).collect();
        let names = format!("{}{rest}", names.join(", "));
        let described = |(wanted, lack): &(usize, Lack)| match lack {
            Lack::Open => name(*wanted),
            _ => format!("{}, {}", name(*wanted), self.whereabouts(*wanted, *lack)),
        };
        let own = name(place);
        match wanted.len() {
            0 => None,
            count if is_behind => {
                let base = self.base().name();
                let verb = if count == 1 { "is" } else { "are" };
                Some(format!("{own} waits: {names} {verb} on {base}; merge that first"))
            }
            _ if wanted.iter().all(|(_, lack)| *lack == Lack::Open) => {
                Some(format!("{own} waits for {names}"))
            }
            _ => {
                let all: Vec<_> = wanted.iter().map(described).collect();
                Some(format!("{own} waits for {}{rest}", all.join("; and for ")))
            }
        }
    }

    fn whereabouts(&self, place: usize, lack: Lack) -> String {
        let Some(trail) = self.trail(place) else { return String::new() };
        let by = &trail.mark.by;
        let on = trail.branch().map_or_else(|| format!("by {by}"), |branch| format!("on {branch}"));
        match lack {
            Lack::Taken if self.is_stalled(place) => format!("which is stalled, as {by} has gone"),
            Lack::Open | Lack::Taken => format!("which {by} has taken"),
            Lack::Uncommitted => format!("done {on} and not committed"),
            Lack::Absent => format!(
                "done {on}, whose commits this clone lacks (fetch them, or if they are merged, delete the mark on its line)"
            ),
            Lack::Unmerged | Lack::Behind => format!("done {on} and not merged"),
        }
    }

    fn why_stalled(&self, place: usize) -> String {
        let name = self.plan.items[place].name();
        let Some(taker) = self.taker(place) else {
            let drop = command(
                format!("next --drop --item {}", shell_word(&name)),
                format!("next(drop: true, item: {name})"),
            );
            return self.ws.say(advice![
                format!("{name} is stalled, as its taker has gone; "),
                drop,
                " frees it"
            ]);
        };
        let cause = match taker.progress.state() {
            State::Blocked => "stopped at a blocker",
            State::HandedOff { .. } => "handed it off",
            _ => "gone",
        };
        let files = self.trail(place).map(|trail| self.ws.or_warn(trail.uncommitted_files()));
        let has_files = files.is_some_and(|files| !files.is_empty());
        let takeover =
            crate::sessions::takeover(&taker.name, if has_files { "changes" } else { "" });
        self.ws.say(advice![
            format!("{name} is stalled, as {} has {cause}; ", taker.name),
            takeover,
            " moves it"
        ])
    }
}
