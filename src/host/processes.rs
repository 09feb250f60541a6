//! The processes above this one.

use std::fs;

use crate::model::identity::Harness;
#[cfg(target_os = "linux")]
use crate::model::process::Stat;

const DEEPEST: usize = 20;
/// Programs whose first argument that is not an option names what really runs.
const INTERPRETERS: [&str; 3] = ["node", "bun", "deno"];

const SHELLS: [&str; 8] = ["sh", "bash", "dash", "zsh", "fish", "ksh", "env", "timeout"];

#[derive(Debug, PartialEq, Eq)]
pub struct Process {
    pub pid: u32,
    parent: u32,
    /// In the system's own units. It only needs to differ between two uses of one pid.
    pub started: String,
    /// Its controlling terminal.
    pub terminal: Option<String>,
    /// The program's name and, if they were read, its arguments.
    command: Vec<String>,
}

/// From the parent upwards.
pub fn ancestors() -> impl Iterator<Item = Process> {
    #[cfg(target_os = "linux")]
    let read = from_proc;
    #[cfg(not(target_os = "linux"))]
    let read = from_sysinfo;
    let parent = read(std::os::unix::process::parent_id());
    std::iter::successors(parent, move |child| read(child.parent)).take(DEEPEST)
}

/// The process that runs this hook: the nearest ancestor that is not a shell.
pub fn agent_process() -> Option<Process> {
    ancestors().find(|process| !process.is_shell())
}

/// The keys of the ancestors that may have run hooks, up to the nearest harness.
pub fn agent_processes() -> Vec<String> {
    let mut keys = Vec::new();
    for process in ancestors() {
        keys.push(process.key());
        if process.harness().is_some() {
            break;
        }
    }
    keys
}

pub fn is_running(pid: u32) -> bool {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

/// Only Linux tells.
pub fn program_of(pid: u32) -> Option<std::path::PathBuf> {
    fs::read_link(format!("/proc/{pid}/exe")).ok()
}

impl Process {
    pub fn key(&self) -> String {
        format!("{}-{}", self.pid, self.started)
    }

    fn is_shell(&self) -> bool {
        self.command.first().is_some_and(|program| SHELLS.contains(&file_stem(program)))
    }

    pub fn harness(&self) -> Option<Harness> {
        let mut words = self.command.iter().filter(|word| !word.starts_with('-'));
        let program = words
            .by_ref()
            .take(3)
            .map(|word| file_stem(word))
            .find(|name| !is_interpreter(name))?;
        match program {
            "claude" | "claude-code" => Some(Harness::Claude),
            "cursor-agent" => Some(Harness::Cursor),
            "codex" => Some(Harness::Codex),
            "gemini" => Some(Harness::Gemini),
            "opencode" => Some(Harness::OpenCode),
            "copilot" => Some(Harness::Copilot),
            _ => None,
        }
    }
}

fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path).trim_start_matches('.');
    name.split('.').next().unwrap_or(name)
}

/// Node renames its main thread, which is the name that `/proc` gives.
fn is_interpreter(name: &str) -> bool {
    INTERPRETERS.contains(&name) || name.ends_with("MainThread")
}

/// sysinfo tells neither the terminal nor the start in ticks, which sessions' ids are made of.
#[cfg(target_os = "linux")]
fn from_proc(pid: u32) -> Option<Process> {
    let Stat { name, parent, terminal, started, .. } =
        Stat::parse(&fs::read(format!("/proc/{pid}/stat")).ok()?)?;
    let mut command = vec![name];
    if is_interpreter(&command[0]) {
        let arguments = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        command = String::from_utf8_lossy(&arguments).split('\0').map(str::to_owned).collect();
    }
    Some(Process { pid, parent, started, terminal, command })
}

#[cfg(any(test, not(target_os = "linux")))]
fn from_sysinfo(pid: u32) -> Option<Process> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[Pid::from_u32(pid)]),
        false,
        wanted,
    );
    let process = system.process(Pid::from_u32(pid))?;
    // A terminal belongs to one session, so the session can stand for it.
    let session = process.session_id().filter(|_| fs::File::open("/dev/tty").is_ok());
    Some(Process {
        pid,
        parent: process.parent()?.as_u32(),
        started: process.start_time().to_string(),
        terminal: session.map(|session| session.to_string()),
        command: process.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_harness_is_known_by_its_program_or_script() {
        let harness = |command: &str| {
            let command = command.split(' ').map(str::to_owned).collect();
            Process { pid: 2, parent: 1, started: String::new(), terminal: None, command }.harness()
        };
        assert_eq!(harness("/usr/bin/claude --resume"), Some(Harness::Claude));
        assert_eq!(harness("node --no-warnings /opt/bin/gemini.js"), Some(Harness::Gemini));
        assert_eq!(harness("vim claude.md"), None);
        assert_eq!(harness("node server.js codex"), None);
    }

    #[test]
    fn sysinfo_gives_the_parent_and_the_arguments() {
        let process = from_sysinfo(std::process::id()).unwrap();
        assert_eq!(process.parent, std::os::unix::process::parent_id());
        assert_eq!(process.command, Vec::from_iter(std::env::args()));
    }
}
