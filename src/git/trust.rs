//! What only git can say about a repository: whether it is trusted, and the settings given with `-c`.

use std::path::Path;

use gix::open::Options;
use gix::sec::Trust;

use super::Git;

/// The options to open a repository with. `owner` is the trust that its owner alone earns it.
///
/// `safe.directory` has more forms and sources than gix knows, so for another user's repository
/// the answer is that of `git`, which runs there.
pub fn options(owner: Trust, git: Git) -> Options {
    let options = Options::default_for_level(Trust::Full)
        .bail_if_untrusted(true)
        .config_overrides(["core.useReplaceRefs=false"]);
    match owner {
        Trust::Full => options,
        Trust::Reduced if git.run(&["rev-parse", "--git-dir"]).is_ok() => {
            options.with_enforced_trust(Trust::Full)
        }
        Trust::Reduced => options.with_enforced_trust(Trust::Reduced),
    }
}

/// The settings that git's command line gave, each as `KEY=VALUE` or `KEY`. gix does not read them.
pub fn command_line_settings(directory: &Path) -> Vec<String> {
    let listed = Git::in_checkout(directory).run(&["config", "--list", "--show-scope", "-z"]);
    let listed = listed.unwrap_or_default();
    let fields: Vec<_> = listed.split('\0').collect();
    let mut settings = Vec::new();
    for [scope, setting] in fields.as_chunks().0 {
        let key = setting.lines().next().unwrap_or_default();
        // Only a URL in a key can hold `=`, and none of those is ours to read.
        if *scope == "command" && !key.contains('=') {
            settings.push(setting.replacen('\n', "=", 1));
        }
    }
    settings
}
