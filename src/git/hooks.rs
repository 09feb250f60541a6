//! The user's git hooks, which no git of ours may run: they may be slow, prompt, or call padlog.

/// What git would run for the commands that we give it.
pub(super) const EVENTS: [&str; 4] =
    ["post-index-change", "pre-auto-gc", "pre-push", "reference-transaction"];

/// The names of the hooks that are defined in git's config, as git allows from 2.54 on.
/// `core.hooksPath` does not stop those, and 2.54 can turn them off only by name.
#[derive(Clone, Debug, Default)]
pub struct Hooks(pub(super) Vec<String>);

impl Hooks {
    pub fn of(repository: &gix::Repository) -> Self {
        let config = repository.config_snapshot();
        let sections = config.plumbing().sections_by_name("hook").into_iter().flatten();
        let names =
            sections.filter_map(|section| Some(section.header().subsection_name()?.to_string()));
        Self(names.collect())
    }
}
