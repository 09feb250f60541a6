//! Whether a session's client still runs. Only Linux tells, and only within one container.

use std::fs;
use std::sync::LazyLock;

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

use crate::model::process::Stat;
use crate::model::session::ClientProcess;

static REALM: LazyLock<Option<String>> = LazyLock::new(|| {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    let namespaces = ["pid", "time"]
        .map(|kind| fs::read_link(format!("/proc/self/ns/{kind}")).unwrap_or_default());
    Some(format!("{} {}{}", boot.trim(), namespaces[0].display(), namespaces[1].display()))
});

/// `key` names a process that the caller can see.
pub fn client_process(key: &str) -> Option<ClientProcess> {
    Some(ClientProcess { key: key.to_owned(), realm: REALM.clone()? })
}

/// It is `None` where that cannot be seen.
pub(super) fn is_alive(process: &ClientProcess) -> Option<bool> {
    REALM.as_ref().filter(|realm| **realm == process.realm).and_then(|_| has_process(&process.key))
}

pub(super) fn has_process(key: &str) -> Option<bool> {
    let (pid, started) = key.split_once('-')?;
    if test_kill_process(Pid::from_raw(pid.parse().ok()?)?) == Err(Errno::SRCH) {
        return Some(false);
    }
    let stat = Stat::parse(&fs::read(format!("/proc/{pid}/stat")).ok()?)?;
    Some(!stat.is_zombie && stat.started == started)
}
