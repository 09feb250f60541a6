//! The `padlog.*` git settings.

use super::Checkout;

pub const STORE: &str = "padlog.store";
pub const REMOTE: &str = "padlog.remote";
pub const AUTO_SYNC: &str = "padlog.autoSync";
pub const SESSION_TTL: &str = "padlog.sessionTtl";
pub const CLAIM_TTL: &str = "padlog.claimTtl";
pub const LOCK_TIMEOUT: &str = "padlog.lockTimeout";
pub const AUTO_PACK: &str = "padlog.autoPack";
pub const SAVE_WORK: &str = "padlog.saveWork";
pub const BASE: &str = "padlog.base";
pub const MUTE: &str = "padlog.mute";
pub const RECORD: &str = "padlog.record";
pub const WAKE: &str = "padlog.wake";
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
