//! Which facts and notes hold text that was taken from a file.

use std::collections::HashMap;

use super::exchange::Document;
use super::{Kind, Store, audits, facts};
use crate::error::Result;
use crate::git::Oid;
use crate::model::audit::Note;
use crate::model::evidence::Citation;
use crate::model::fact::{Action, Event};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Quotation {
    /// That of its line in the log.
    pub uid: String,
    /// `fact 3`, or `note-001 of the run r`.
    pub holder: String,
    pub file: String,
    /// The commit that it was cited at.
    pub commit: Option<Oid>,
}

impl Store {
    /// Those of `document` as it is at `commit`. Its logs only grow, so they include all earlier ones.
    pub fn quotations(&self, document: &Document, commit: Oid) -> Result<Vec<Quotation>> {
        let snapshot = self.snapshot(commit)?;
        let mut found = Vec::new();
        match document.kind {
            Kind::Facts => {
                let mut numbers = HashMap::new();
                for Event { uid, action, .. } in
                    facts::LOG.read(self, Some(&snapshot), &mut Vec::new())?
                {
                    let (fact, citations) = match action {
                        Action::Add(statement) => {
                            numbers.insert(uid.clone(), statement.id);
                            (uid.clone(), statement.citations)
                        }
                        Action::Confirm { fact, citations, .. } => (fact, citations),
                        Action::Forget { .. } | Action::Restore { .. } => continue,
                    };
                    let holder =
                        numbers.get(&fact).map_or("a fact".into(), |id| format!("fact {id}"));
                    for citation in citations.into_iter().filter(has_text) {
                        found.push(Quotation {
                            uid: uid.clone(),
                            holder: holder.clone(),
                            commit: commit_of(&citation),
                            file: citation.place.file,
                        });
                    }
                }
            }
            Kind::Audit => {
                for note in audits::NOTES.read::<Note>(self, Some(&snapshot), &mut Vec::new())? {
                    let quotes =
                        note.quote.is_some() || note.citation.as_deref().is_some_and(has_text);
                    let holder = format!("{} of the run {}", note.id, document.id);
                    found.extend(note.file.filter(|_| quotes).map(|file| Quotation {
                        uid: note.uid,
                        holder,
                        file,
                        commit: note.citation.as_deref().and_then(commit_of),
                    }));
                }
            }
            Kind::Pad | Kind::Journal => {}
        }
        Ok(found)
    }
}

fn has_text(citation: &Citation) -> bool {
    citation.text.is_some()
        || citation.fingerprint.as_ref().is_some_and(|fingerprint| fingerprint.name.is_some())
}

fn commit_of(citation: &Citation) -> Option<Oid> {
    Oid::from_hex(citation.origin.as_ref()?.commit.as_ref()?.as_bytes())
}
