//! The `padlog.*` git settings, and git's own where they concern our refs.

use super::Checkout;
use super::refs::PREFIX;

pub const STORE: &str = "padlog.store";
pub const REMOTE: &str = "padlog.remote";
pub const SESSION_TTL: &str = "padlog.sessionTtl";
pub const CLAIM_TTL: &str = "padlog.claimTtl";
pub const LOCK_TIMEOUT: &str = "padlog.lockTimeout";
pub const AUTO_PACK: &str = "padlog.autoPack";
pub const DURATIONS: [&str; 3] = [SESSION_TTL, CLAIM_TTL, LOCK_TIMEOUT];

/// One ref of each kind, to try refspecs on.
const SAMPLES: [&str; 4] = ["pads/1", "facts", "journals/a", "audits/a"];

/// A setting by which plain git moves our refs.
#[derive(Debug)]
pub struct Exposure {
    pub key: String,
    pub value: String,
    /// A fetch would overwrite them. Otherwise a push would publish them.
    pub overwrites: bool,
}

impl Checkout {
    /// The `padlog.*` keys that are set and mean nothing.
    pub fn unknown_settings(&self) -> Vec<String> {
        let config = self.repository.config_snapshot();
        let mut keys = Vec::new();
        for section in config.plumbing().sections_by_name("padlog").into_iter().flatten() {
            keys.extend(section.value_names().map(|name| format!("padlog.{name}")));
        }
        let known = || [STORE, REMOTE, AUTO_PACK].into_iter().chain(DURATIONS);
        keys.retain(|key| !known().any(|known| known.eq_ignore_ascii_case(key)));
        keys
    }

    pub fn exposures(&self) -> Vec<Exposure> {
        let config = self.repository.config_snapshot();
        let mut exposures = Vec::new();
        for remote in self.remote_names() {
            let key = format!("remote.{remote}.mirror");
            if config.boolean(&key) == Some(true) {
                exposures.push(Exposure { key, value: "true".into(), overwrites: false });
            }
            for (direction, overwrites) in [("fetch", true), ("push", false)] {
                let key = format!("remote.{remote}.{direction}");
                let specs = config.plumbing().strings(&key).unwrap_or_default();
                let specs: Vec<_> = specs.iter().map(ToString::to_string).collect();
                let reaching = specs.iter().filter(|spec| reaches_ours(spec, &specs, overwrites));
                exposures.extend(reaching.map(|spec| Exposure {
                    key: key.clone(),
                    value: spec.clone(),
                    overwrites,
                }));
            }
        }
        exposures
    }
}

/// Whether the local side of `spec` matches a ref of ours that no negative spec in `all` excludes.
fn reaches_ours(spec: &str, all: &[String], is_fetch: bool) -> bool {
    let spec = spec.trim_start_matches('+');
    let (source, destination) = spec.split_once(':').unwrap_or((spec, ""));
    SAMPLES.iter().any(|sample| {
        let name = format!("{PREFIX}{sample}");
        let Some(wildcard) = matched(if is_fetch { destination } else { source }, &name) else {
            return false;
        };
        let from = source.replace('*', wildcard);
        !all.iter()
            .filter_map(|spec| spec.strip_prefix('^'))
            .any(|excluded| matched(excluded, &from).is_some())
    })
}

/// What the `*` of `pattern` stands for in `name`, if it matches.
fn matched<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == name).then_some(""),
    }
}
