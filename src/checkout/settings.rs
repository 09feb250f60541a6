//! The `padlog.*` git settings. Their comments are the text of `docs/reference.md`.

use super::Checkout;

/// A separate store, which `PADLOG_STORE` overrides. Default: none.
pub const STORE: &str = "padlog.store";
/// The remote of a sync that names none. Default: none.
pub const REMOTE: &str = "padlog.remote";
/// Whether to sync with `padlog.remote` in the background. Default: `false`.
pub const AUTO_SYNC: &str = "padlog.autoSync";
/// How long a session stays live after its last command. Default: `15m`.
pub const SESSION_TTL: &str = "padlog.sessionTtl";
/// The longest that a claim lasts while its holder is idle. Default: `30m`.
pub const CLAIM_TTL: &str = "padlog.claimTtl";
/// How long a write waits for one stuck writer. While the queue moves, it waits up to 12 times
/// that. Default: `10s`.
pub const LOCK_TIMEOUT: &str = "padlog.lockTimeout";
/// Whether the store packs itself in the background. Default: `true`.
pub const AUTO_PACK: &str = "padlog.autoPack";
/// Whether a handoff and a session's end save uncommitted work. Default: `true`.
pub const SAVE_WORK: &str = "padlog.saveWork";
/// The branch that work is merged into. Default: the default branch.
pub const BASE: &str = "padlog.base";
/// The kinds of unprompted message to turn off. Default: none.
pub const MUTE: &str = "padlog.mute";
/// Whether the hooks keep stories. Default: `true`.
pub const RECORD: &str = "padlog.record";
/// Whether hooks installed with `--wake` may wake an idle agent. Default: `true`.
pub const WAKE: &str = "padlog.wake";
/// A further command that runs tests. It may be given several times. Default: none.
pub const TEST: &str = "padlog.test";
pub const FLAGS: [&str; 4] = [AUTO_PACK, AUTO_SYNC, RECORD, WAKE];
pub const DURATIONS: [&str; 3] = [SESSION_TTL, CLAIM_TTL, LOCK_TIMEOUT];

impl Checkout {
    /// Each value of a setting that may be given several times.
    pub fn settings(&self, key: &str) -> Vec<String> {
        let values = self.repository.config_snapshot().plumbing().strings(key);
        values.into_iter().flatten().map(|value| value.to_string()).collect()
    }

    /// The `padlog.*` keys that are set and mean nothing.
    pub fn unknown_settings(&self) -> Vec<String> {
        let config = self.repository.config_snapshot();
        let mut keys = Vec::new();
        for section in config.plumbing().sections_by_name("padlog").into_iter().flatten() {
            keys.extend(section.value_names().map(|name| format!("padlog.{name}")));
        }
        let known = || {
            [STORE, REMOTE, SAVE_WORK, BASE, MUTE, TEST].into_iter().chain(FLAGS).chain(DURATIONS)
        };
        keys.retain(|key| !known().any(|known| known.eq_ignore_ascii_case(key)));
        keys
    }
}
