//! Looking for cited code, from cheap to dear: its own file, that file's new name, and then the
//! files that have changed since. The first of them that has the original, even edited, decides.

use std::rc::Rc;

use jiff::Timestamp;

use super::Checker;
use crate::checkout::Version;
use crate::error::{Code, Error};
use crate::git::Oid;
use crate::model::code::Language;
use crate::model::evidence::{Citation, Fingerprint, Freshness, Match, Origin, Place, Source};

/// Past this many changed files of one language, code that left its file is not looked for.
const MOST_FILES: usize = 5_000;

type Found = (Freshness, Option<Place>);

impl Checker<'_> {
    /// The name that `file` has now, if it has been renamed since `origin`.
    pub fn new_name(&mut self, origin: &Origin, file: &str) -> Option<String> {
        if self.version == Version::WorkingTree && self.checkout.has(file) {
            return None;
        }
        let base = self.renames.base(origin);
        self.renames.new_name(base, file).filter(|name| !is_backup(name))
    }

    pub(super) fn search(&mut self, citation: &Citation) -> Found {
        let mut file = citation.place.file.clone();
        let mut source = match self.source(&file) {
            Ok(source) => Some(source),
            Err(error) if error.code == Code::FileNotFound => None,
            Err(error) if error.code == Code::NotCheckedOut => {
                if !self.checkout.has_working_tree() {
                    let message = "no evidence is checked here, as there are no files";
                    self.checkout.report(Error::new(error.code, message, "run it in a worktree"));
                }
                return (Freshness::Uncited, None);
            }
            Err(_) => return (Freshness::Changed, None),
        };
        let mut found_here =
            source.as_ref().map_or(Match::Gone, |source| source.find_match(citation));
        let Some(origin) = &citation.origin else {
            return match found_here {
                Match::Same(lines) => (Freshness::Current, Some(Place { file, lines })),
                _ if let Some(recovered) = self.recovered(citation) => self.search(&recovered),
                Match::Gone => (Freshness::Missing, None),
                _ => (Freshness::Changed, None),
            };
        };
        if source.is_none()
            && let Some(name) = self.new_name(origin, &file)
            && let Ok(renamed) = self.source(&name)
        {
            found_here = renamed.find_match(citation);
            source = Some(renamed);
            file = name;
        }
        let if_nowhere = match found_here {
            Match::Same(lines) => return (Freshness::Current, Some(Place { file, lines })),
            Match::Edited(lines) => return (Freshness::Changed, Some(Place { file, lines })),
            Match::Unclear => Freshness::Changed,
            Match::Gone => Freshness::Missing,
        };
        let base = self.renames.base(origin);
        let mut others = self.changed_files(citation, base);
        others.retain(|(other, _)| *other != file);
        match self.new_copies(citation, base, &others)[..] {
            [(ref only, is_in_scope)] => {
                let has_left =
                    !is_in_scope && source.is_some_and(|source| source.has_scope_of(citation));
                return (
                    if has_left { Freshness::Changed } else { Freshness::Current },
                    Some(only.clone()),
                );
            }
            [_, _, ..] => return (Freshness::Changed, None),
            [] => {}
        }
        others.extend(source.map(|source| (file, source)));
        match self.likeliest(citation, base, &others) {
            Some(place) => (Freshness::Changed, Some(place)),
            None => (if_nowhere, None),
        }
    }

    /// The citation as it would be made today, from a commit that has its very lines.
    pub(super) fn recovered(&mut self, citation: &Citation) -> Option<Citation> {
        let file = &citation.place.file;
        self.renames.revisions_of(file).into_iter().find_map(|commit| {
            let source = self.source_in(Version::Commit(commit), file).ok()?;
            let origin = Origin { commit: Some(commit.to_string()), time: Timestamp::UNIX_EPOCH };
            Some(Citation { origin: Some(origin), ..source.cite(source.locate(citation)?)? })
        })
    }

    /// Those that could hold the cited code.
    fn changed_files(
        &mut self,
        citation: &Citation,
        base: Option<Oid>,
    ) -> Vec<(String, Rc<Source>)> {
        let language = Language::of(&citation.place.file);
        let mut files = Vec::from_iter(self.renames.touched(base));
        files.retain(|file| Language::of(file) == language && !is_backup(file));
        let name =
            citation.fingerprint.as_ref().and_then(|fingerprint| fingerprint.name.as_deref());
        let words = name
            .or(citation.text.as_deref())
            .unwrap_or_default()
            .split(|c: char| !c.is_alphanumeric() && c != '_');
        let telling =
            memchr::memmem::Finder::new(words.max_by_key(|word| word.len()).unwrap_or_default());
        let with_source = |file: String| {
            let source = self.source(&file).ok()?;
            telling.find(source.text(None)?).map(|_| (file, source))
        };
        files.into_iter().take(MOST_FILES).filter_map(with_source).collect()
    }

    /// A copy that was there all along is other code. Of several, those in the same scope count.
    fn new_copies(
        &mut self,
        citation: &Citation,
        base: Option<Oid>,
        files: &[(String, Rc<Source>)],
    ) -> Vec<(Place, bool)> {
        let mut copies = Vec::new();
        for (file, source) in files {
            let now = source.copies_of(citation);
            if !now.is_empty()
                && self
                    .as_it_was(base, file)
                    .is_none_or(|old| old.copies_of(citation).len() < now.len())
            {
                copies.extend(
                    now.into_iter()
                        .map(|(lines, in_scope)| (Place { file: file.clone(), lines }, in_scope)),
                );
            }
        }
        let any_in_scope = copies.iter().any(|(_, in_scope)| *in_scope);
        copies.into_iter().filter(|(_, in_scope)| *in_scope || !any_in_scope).collect()
    }

    /// The edited code, unless what is most like it stood there before.
    fn likeliest(
        &mut self,
        citation: &Citation,
        base: Option<Oid>,
        files: &[(String, Rc<Source>)],
    ) -> Option<Place> {
        let mut found = Vec::new();
        for (file, source) in files {
            let Some(like) = source.edited(citation, &[]).filter(|like| like.is_convincing())
            else {
                continue;
            };
            let text = source.shown(Some(like.lines));
            let has_its_words =
                |cited: &String| cited.split_whitespace().eq(text.split_whitespace());
            let was_there = if *file == citation.place.file
                && citation.text.as_ref().is_some_and(has_its_words)
            {
                citation.fingerprint.as_ref().is_some_and(Fingerprint::had_twin)
            } else {
                self.as_it_was(base, file).is_some_and(|old| !old.places_of(&text).is_empty())
            };
            if !was_there {
                found.push((like.rank(), Place { file: file.clone(), lines: Some(like.lines) }));
            }
        }
        found.into_iter().max_by_key(|(rank, _)| *rank).map(|(_, place)| place)
    }

    fn as_it_was(&mut self, base: Option<Oid>, file: &str) -> Option<Rc<Source>> {
        let name = self.renames.old_name(base, file);
        self.source_in(Version::Commit(base?), &name).ok()
    }
}

/// Editors, `sed -i` and merge tools leave such copies behind, and no program runs them.
fn is_backup(file: &str) -> bool {
    ["~", ".bak", ".backup", ".orig", ".old", ".save"].iter().any(|ending| file.ends_with(ending))
}
