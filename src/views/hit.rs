//! A stored item as one hit.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::audits::NoteView;
use crate::error::command;
use crate::evidence::Checker;
use crate::facts;
use crate::model::evidence::Freshness;
use crate::model::text::{abbreviate, shell_word};
use crate::search::{Item, ItemKind, Question};
use crate::workspace::Workspace;

const LONGEST_SNIPPET: usize = 200;
const LONGEST_TITLE: usize = 60;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "SearchHit")]
pub struct Hit {
    pub kind: ItemKind,
    pub id: HitId,
    pub key: String,
    pub title: String,
    pub section: Option<String>,
    /// The file and lines that it is about, as they are now.
    pub place: Option<String>,
    pub snippet: String,
    /// Higher is better, among the hits of one search.
    pub score: f64,
    pub freshness: Freshness,
    /// The branch that has the cited code, if this one never had it. The fact is then not out of date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_on: Option<String>,
    /// `archived`, `trash`, `forgotten` or `superseded`.
    pub state: Option<&'static str>,
    pub by: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    /// The command that reads it.
    pub read: String,
    /// The run that a finding belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip)]
    pub label: String,
}

/// The number of a pad or fact, a finding's id, or the name of a journal's or a story's owner.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum HitId {
    Number(u64),
    Name(String),
}

impl Hit {
    pub fn is_current(&self) -> bool {
        !self.freshness.is_stale() && self.state.is_none()
    }

    /// `pad #7 OAuth rollout > Risks`.
    pub fn name(&self) -> String {
        let Self { kind, label, title, .. } = self;
        let section = self
            .section
            .as_ref()
            .map(|section| format!(" > {}", abbreviate(section, LONGEST_TITLE)));
        match kind {
            ItemKind::Pad => format!(
                "pad #{label} {}{}",
                abbreviate(title, LONGEST_TITLE),
                section.unwrap_or_default()
            ),
            ItemKind::Fact => format!("fact #{label}"),
            ItemKind::Journal => format!("journal [{title}]"),
            ItemKind::Finding => format!("finding {label}"),
            ItemKind::Story => format!("story of {} [{title}]", abbreviate(label, LONGEST_TITLE)),
        }
    }

    /// The characters of its text form, but for the snippet.
    fn frame(&self) -> usize {
        let parts = [&self.name(), &self.by, &self.read, self.place.as_deref().unwrap_or_default()];
        parts.iter().map(|part| part.chars().count()).sum::<usize>()
            + if self.is_current() { 24 } else { 54 }
    }
}

/// Shortens the snippets, and if need be the list, to about `most` characters of text.
pub fn fit(hits: &mut Vec<Hit>, most: usize) {
    const SHORTEST_SNIPPET: usize = 80;
    let room =
        |hits: &[Hit]| most.saturating_sub(hits.iter().map(Hit::frame).sum()) / hits.len().max(1);
    while hits.len() > 1 && room(hits) < SHORTEST_SNIPPET {
        hits.pop();
    }
    let share = room(hits).max(SHORTEST_SNIPPET);
    hits.iter_mut().for_each(|hit| hit.snippet = abbreviate(&hit.snippet, share));
}

pub fn hit_of(
    ws: &Workspace,
    item: &Item,
    score: f64,
    question: &Question,
    checker: &mut Checker<'_>,
) -> Hit {
    let read = |line: String, call: String| ws.typed(command(line, call));
    let mut hit = Hit {
        kind: item.kind(),
        id: HitId::Number(0),
        key: String::new(),
        title: String::new(),
        section: None,
        place: None,
        snippet: question.snippet(&item.fields().body, LONGEST_SNIPPET),
        score,
        freshness: Freshness::Uncited,
        only_on: None,
        state: item.retirement().or(item.is_archived().then_some("archived")),
        by: String::new(),
        created_at: item.time(),
        read: String::new(),
        run_id: None,
        label: String::new(),
    };
    match item.clone() {
        Item::Passage(passage) => {
            let id = &passage.label;
            let section = passage.section.map(|(selector, _)| selector);
            hit.read = match section.as_deref().map(shell_word) {
                Some(word) => read(
                    format!("pad read {id} --section {word}"),
                    format!("pad_read(id: {id}, section: {word})"),
                ),
                None => read(format!("pad read {id}"), format!("pad_read(id: {id})")),
            };
            Hit {
                id: HitId::Number(passage.id),
                key: passage.key,
                title: passage.title,
                section,
                by: passage.by,
                label: passage.label,
                ..hit
            }
        }
        Item::Fact(fact) => {
            let fact = facts::view(ws, *fact, checker);
            Hit {
                id: HitId::Number(fact.id),
                key: fact.key,
                title: abbreviate(&fact.body, LONGEST_TITLE),
                place: fact.citations.first().map(|cited| cited.place().to_string()).or(fact.path),
                freshness: fact.freshness,
                only_on: fact.only_on,
                by: fact.by,
                read: read(
                    format!("fact --show {}", fact.label),
                    format!("fact_show(id: {})", fact.label),
                ),
                label: fact.label,
                ..hit
            }
        }
        Item::Entry { entry, owner, archive } => {
            let (option, key) =
                archive.map_or(("name", owner.clone()), |basename| ("archive", basename));
            let word = shell_word(&key);
            Hit {
                read: read(
                    format!("journal read --{option} {word} --all"),
                    format!("journal_read({option}: {word}, all: true)"),
                ),
                title: entry.label().to_owned(),
                by: entry.from.unwrap_or(owner.clone()),
                id: HitId::Name(owner),
                key,
                ..hit
            }
        }
        Item::Episode(episode) => {
            let word = shell_word(&episode.line);
            Hit {
                read: read(format!("board {word}"), format!("board(branch: {word})")),
                title: episode.part.to_string(),
                id: HitId::Name(episode.by.clone()),
                by: episode.by,
                key: episode.line.clone(),
                label: episode.line,
                ..hit
            }
        }
        Item::Finding(finding) => {
            let NoteView { note, key, freshness, .. } = NoteView::new(finding.note, None, checker);
            let run = shell_word(&finding.run);
            let id = finding.label;
            let severity = note.severity.map(|severity| format!(" {severity}")).unwrap_or_default();
            Hit {
                read: read(
                    format!("audit list-notes --run {run} --note {id}"),
                    format!("scratchpad_list_notes(run_id: {run}, note_id: {id})"),
                ),
                label: format!("{id}{severity} {}", note.status),
                place: note.place().map(|place| place.to_string()),
                title: abbreviate(note.title.as_ref().unwrap_or(&note.claim), LONGEST_TITLE),
                id: HitId::Name(note.id),
                run_id: Some(finding.run.clone()),
                by: note.by,
                key,
                freshness,
                ..hit
            }
        }
    }
}
