//! What a search can find.

use crate::model::story::{Said, Story};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::mentions;
use crate::model::audit::Finding;
use crate::model::fact::Fact;
use crate::model::journal::Entry;
use crate::model::keyword::keywords;
use crate::model::pad::State;
use crate::model::pattern::Pattern;

keywords! {
    ItemKind, "kind" {
        Pad = "pad" | "pads",
        Fact = "fact" | "facts",
        Journal = "journal" | "journals",
        Finding = "finding" | "findings",
Story = "story" | "stories",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Item {
    Passage(Passage),
    Fact(Box<Fact>),
    Entry { entry: Entry, owner: String, archive: Option<String> },
    Finding(Box<Finding>),
    Episode(Episode),
}

/// One thing that was said in a story.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Episode {
    pub session: String,
    pub by: String,
    /// Its branch, or else its worktree.
    pub line: String,
    pub part: Part,
    pub said: Said,
}

keywords! {
    Part, "part" {
        Request = "request",
        Plan = "plan",
        Summary = "summary",
        LastWords = "last words",
    }
}

impl Episode {
    pub fn all_in(story: Story) -> Vec<Item> {
        let line = story.branch.unwrap_or(story.worktree.path);
        let steps: Vec<_> = story.steps.into_iter().map(|step| step.text).collect();
        let created_at = story.task.as_ref().map_or(story.updated_at, |task| task.created_at);
        let steps = (!steps.is_empty()).then(|| Said { text: steps.join("\n"), created_at });
        let mut requests = story.requests;
        requests
            .extend(story.task.filter(|task| !story.is_of_subagent && !requests.contains(task)));
        let parts = [
            (Part::Request, requests),
            (Part::Plan, story.plan.into_iter().chain(steps).collect()),
            (Part::Summary, Vec::from_iter(story.summary)),
            (Part::LastWords, story.messages),
        ];
        let episode = |part, said| {
            Item::Episode(Self {
                session: story.session.clone(),
                by: story.by.clone(),
                line: line.clone(),
                part,
                said,
            })
        };
        parts
            .into_iter()
            .flat_map(|(part, all)| all.into_iter().map(move |said| episode(part, said)))
            .collect()
    }
}

/// A section of a pad without its subsections, or a part of a long one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Passage {
    pub id: u64,
    pub key: String,
    pub label: String,
    pub title: String,
    pub state: State,
    /// Its selector, and its heading.
    pub section: Option<(String, String)>,
    pub is_first: bool,
    pub text: String,
    /// Of the revision that gave it this text.
    pub by: String,
    pub time: Timestamp,
}

/// An item's text, by how much a match there weighs.
#[derive(Debug, Default)]
pub struct Fields<'i> {
    pub title: String,
    pub body: std::borrow::Cow<'i, str>,
    pub context: String,
}

impl Item {
    pub fn kind(&self) -> ItemKind {
        match self {
            Self::Passage(_) => ItemKind::Pad,
            Self::Fact(_) => ItemKind::Fact,
            Self::Entry { .. } => ItemKind::Journal,
            Self::Finding(_) => ItemKind::Finding,
            Self::Episode(_) => ItemKind::Story,
        }
    }

    pub fn time(&self) -> Timestamp {
        match self {
            Self::Passage(passage) => passage.time,
            Self::Fact(fact) => fact.created_at,
            Self::Entry { entry, .. } => entry.created_at,
            Self::Finding(finding) => finding.note.ts,
            Self::Episode(episode) => episode.said.created_at,
        }
    }

    /// Why it no longer counts, if so.
    pub fn retirement(&self) -> Option<&'static str> {
        match self {
            Self::Passage(passage) if passage.state == State::Trash => Some("trash"),
            Self::Fact(fact) if fact.retired.is_some() => Some("forgotten"),
            Self::Fact(fact) if fact.superseded_by.is_some() => Some("superseded"),
            Self::Finding(finding) if finding.is_superseded => Some("superseded"),
            _ => None,
        }
    }

    pub fn is_archived(&self) -> bool {
        matches!(
            self,
            Self::Passage(Passage { state: State::Archived, .. })
                | Self::Entry { archive: Some(_), .. }
        )
    }

    pub fn fields(&self) -> Fields<'_> {
        let subjects =
            || self.subjects().iter().map(|subject| format!("{subject}\n")).collect::<String>();
        match self {
            Self::Passage(Passage { title, section, is_first, text, .. }) => {
                let (selector, heading) = section.clone().unwrap_or_default();
                let parents = selector.rsplit_once(" > ").map_or("", |(parents, _)| parents);
                let [own, around] = if *is_first { [title, ""] } else { ["", title] };
                Fields {
                    title: format!("{own}\n{heading}"),
                    body: text.into(),
                    context: format!("{around}\n{parents}"),
                }
            }
            Self::Fact(fact) => Fields {
                title: String::new(),
                body: (&fact.statement.body).into(),
                context: subjects() + &fact.statement.tags.join("\n"),
            },
            Self::Episode(episode) => {
                Fields { body: (&episode.said.text).into(), ..Fields::default() }
            }
            Self::Entry { entry, .. } => Fields { body: (&entry.text).into(), ..Fields::default() },
            Self::Finding(finding) => {
                let note = &finding.note;
                let parts = [Some(&note.claim), note.evidence.as_ref(), note.quote.as_ref()];
                let body =
                    parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n");
                Fields {
                    title: note.title.clone().unwrap_or_default(),
                    body: body.into(),
                    context: subjects(),
                }
            }
        }
    }

    /// The paths that it is declared to be about.
    pub fn subjects(&self) -> Vec<Pattern> {
        match self {
            Self::Fact(fact) => fact.subjects().collect(),
            Self::Finding(finding) => finding.note.file.iter().map(Pattern::file).collect(),
            Self::Passage(_) | Self::Entry { .. } | Self::Episode(_) => Vec::new(),
        }
    }

    /// The words of its text that look like paths.
    pub fn mentions(&self) -> Vec<Pattern> {
        let Fields { title, body, .. } = self.fields();
        mentions::find(&format!("{title}\n{body}"))
    }
}
