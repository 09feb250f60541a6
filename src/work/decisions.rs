//! Keeping a journal's decisions, which would otherwise go when its archive does.

use crate::bounds;
use crate::error::{Result, advice, command};
use crate::facts::{self, FactRequest};
use crate::journals::{self, Past};
use crate::markdown::selector::Sections;
use crate::model::journal::{self, Entry};
use crate::model::limits;
use crate::model::pad::State;
use crate::model::secrets::SecretPolicy;
use crate::model::text::{counted, shorten};
use crate::pads::{self, Target, TextRequest};
use crate::store::pads::StoredPad;
use crate::workspace::Workspace;

const SECTION: &str = "Decisions";
const MOST_SHOWN: usize = 10;
/// They were checked when they entered the journal.
const AS_STORED: SecretPolicy = SecretPolicy { allow: true };

/// Oldest first. Just after `done`, they are those of the journal that it archived.
pub fn own_decisions(ws: &Workspace) -> Result<Vec<Entry>> {
    let mut decisions = journals::history_of(ws, &journals::myself(ws))
        .and_then(|past| all_decisions(ws, &past))?;
    decisions.reverse();
    let mut seen = std::collections::HashSet::new();
    decisions.retain(|decision| seen.insert(decision.text.clone()));
    Ok(decisions)
}

/// Newest first, also those that the size cap moved out before a `done` entry.
fn all_decisions(ws: &Workspace, past: &Past) -> Result<Vec<Entry>> {
    let journal_ref = journals::own_journal_ref(ws)?;
    let live =
        ws.store.live_journal(&journal_ref)?.map(|live| ws.store.whole_journal(&journal_ref, live));
    let live = live.transpose()?.unwrap_or_default().entries;
    Ok(journal::decisions(&live)
        .chain(journal::decisions(&past.entries).filter(|old| !live.contains(old)))
        .cloned()
        .collect())
}

/// Says where they went. Those that are there already are not added again.
pub fn keep_decisions(ws: &Workspace, decisions: &[Entry]) -> Result<String> {
    let link = ws
        .session
        .as_ref()
        .and_then(|own| own.attached_pad(&ws.worktree).or(own.last_pad.as_ref()));
    let pad = link.map(|link| ws.store.pad(&link.item_id())).transpose()?;
    if let Some(pad) = pad.filter(|pad| pad.pad.header.state == State::Active) {
        return keep_in(ws, &pad, decisions).map(|()| format!("in pad #{}", pad.id));
    }
    let known = ws.store.facts()?.facts.all;
    for decision in decisions {
        let characters: Vec<_> = decision.text.trim().chars().collect();
        for part in characters.chunks(limits::FACT.most()).map(String::from_iter) {
            let is_id = part.parse::<crate::model::ids::ItemId>().is_ok();
            let body = if is_id { format!("Decided: {part}") } else { part.trim().to_owned() };
            if known.iter().all(|fact| fact.statement.body != body) {
                facts::add_fact(
                    ws,
                    &FactRequest {
                        body,
                        tags: vec!["decision".into()],
                        secrets: AS_STORED,
                        ..FactRequest::default()
                    },
                )?;
            }
        }
    }
    Ok("as facts".into())
}

fn keep_in(ws: &Workspace, pad: &StoredPad, decisions: &[Entry]) -> Result<()> {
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
    pads::append_to_pad(ws, &request).map(drop)
}

pub fn decisions_to_show(ws: &Workspace, mut decisions: Vec<Entry>, are_kept: bool) -> Vec<Entry> {
    let older = decisions.drain(..decisions.len().saturating_sub(MOST_SHOWN)).count();
    if older > 0 {
        ws.hint(format!("{} not shown", counted(older, "older decision")));
    }
    if !are_kept && !decisions.is_empty() {
        ws.hint(advice![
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
