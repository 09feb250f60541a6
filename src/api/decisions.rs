//! Keeping a journal's decisions, which would otherwise go when its archive does.

use super::facts::FactRequest;
use super::pad::{Target, TextRequest};
use super::{Api, bounds};
use crate::error::{Result, advice, command};
use crate::markdown::selector::Sections;
use crate::model::journal::{self, Entry};
use crate::model::limits;
use crate::model::pad::State;
use crate::model::secrets::SecretPolicy;
use crate::model::text::{counted, shorten};
use crate::store::pads::StoredPad;

const SECTION: &str = "Decisions";
const MOST_SHOWN: usize = 10;
/// They were checked when they entered the journal.
const AS_STORED: SecretPolicy = SecretPolicy { allow: true };

impl Api {
    /// Oldest first. Just after `done`, they are those of the journal that it archived.
    pub(super) fn own_decisions(&self) -> Result<Vec<Entry>> {
        let mut decisions = self.past(&self.myself()).and_then(|past| self.all_decisions(&past))?;
        decisions.reverse();
        let mut seen = std::collections::HashSet::new();
        decisions.retain(|decision| seen.insert(decision.text.clone()));
        Ok(decisions)
    }

    /// Newest first, also those that the size cap moved out before a `done` entry.
    fn all_decisions(&self, past: &super::journal::Past) -> Result<Vec<Entry>> {
        let shelf = self.own_shelf()?;
        let live =
            self.store.live_journal(&shelf)?.map(|live| self.store.whole_journal(&shelf, live));
        let live = live.transpose()?.unwrap_or_default().entries;
        Ok(journal::decisions(&live)
            .chain(journal::decisions(&past.entries).filter(|old| !live.contains(old)))
            .cloned()
            .collect())
    }

    /// Says where they went. Those that are there already are not added again.
    pub(super) fn keep(&self, decisions: &[Entry]) -> Result<String> {
        let link = self
            .session
            .as_ref()
            .and_then(|own| own.attached_pad(&self.worktree).or(own.last_pad.as_ref()));
        let pad = link.map(|link| self.store.pad(&link.item_id())).transpose()?;
        if let Some(pad) = pad.filter(|pad| pad.pad.header.state == State::Active) {
            return self.keep_in(&pad, decisions).map(|()| format!("in pad #{}", pad.id));
        }
        let known = self.store.facts()?.facts.all;
        for decision in decisions {
            let characters: Vec<_> = decision.text.trim().chars().collect();
            for part in characters.chunks(limits::FACT.most()).map(String::from_iter) {
                let is_id = part.parse::<crate::model::ids::ItemId>().is_ok();
                let body = if is_id { format!("Decided: {part}") } else { part.trim().to_owned() };
                if known.iter().all(|fact| fact.statement.body != body) {
                    self.add_fact(&FactRequest {
                        body,
                        tags: vec!["decision".into()],
                        secrets: AS_STORED,
                        ..FactRequest::default()
                    })?;
                }
            }
        }
        Ok("as facts".into())
    }

    fn keep_in(&self, pad: &StoredPad, decisions: &[Entry]) -> Result<()> {
        let item = |decision: &Entry| {
            format!("- {}\n", decision.text.trim().trim_start_matches("- ").replace('\n', "\n  "))
        };
        let text: String = decisions
            .iter()
            .map(item)
            .filter(|item| !format!("{}\n", pad.pad.body).contains(item))
            .collect();
        if text.is_empty() {
            return Ok(());
        }
        let Sections { headings, selectors } = Sections::of(&pad.pad.body);
        let named = headings
            .iter()
            .zip(selectors)
            .filter(|(heading, _)| heading.plain.eq_ignore_ascii_case(SECTION));
        let section = named
            .min_by_key(|(heading, _)| heading.level)
            .map_or(SECTION.into(), |(_, selector)| selector);
        let request = TextRequest {
            target: Target { id: Some(pad.id.clone()), revision: None, merge: false },
            section: Some(section),
            text,
            create: true,
            allow_empty: false,
            text_only: false,
            secrets: AS_STORED,
        };
        self.append_to_pad(&request).map(drop)
    }

    pub(super) fn decisions_to_show(
        &self,
        mut decisions: Vec<Entry>,
        are_kept: bool,
    ) -> Vec<Entry> {
        let older = decisions.drain(..decisions.len().saturating_sub(MOST_SHOWN)).count();
        if older > 0 {
            self.hint(format!("{} not shown", counted(older, "older decision")));
        }
        if !are_kept && !decisions.is_empty() {
            self.hint(advice![
                "to keep these decisions, run ",
                command("done --keep", "done(keep: true)"),
                " now"
            ]);
        }
        decisions
            .iter_mut()
            .for_each(|decision| decision.text = shorten(&decision.text, bounds::SUMMARY));
        decisions
    }
}
