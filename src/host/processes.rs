//! The processes above this one, from `/proc` or, where there is none, from `ps`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::model::identity::Harness;

const DEEPEST: usize = 20;
const MOST_WORDS_IN_PATH: usize = 8;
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
    let read = if cfg!(target_os = "linux") { from_proc } else { from_ps };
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

fn from_proc(pid: u32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name is in parentheses, and may hold any of its own.
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<_> = fields.split(' ').collect();
    let [parent, session, terminal, started] = [1, 3, 4, 19].map(|field| fields.get(field));
    let mut command = vec![name.to_owned()];
    if is_interpreter(name) {
        let arguments = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        command = String::from_utf8_lossy(&arguments).split('\0').map(str::to_owned).collect();
    }
    Some(Process {
        pid,
        parent: parent?.parse().ok()?,
        started: (*started?).to_owned(),
        terminal: terminal
            .zip(session)
            .filter(|(tty, _)| **tty != "0")
            .map(|(tty, session)| format!("{tty} {session}")),
        command,
    })
}

fn from_ps(pid: u32) -> Option<Process> {
    let columns =
        ["ppid=", "tty=", "lstart=", "args="].into_iter().flat_map(|column| ["-o", column]);
    let listed = Command::new("ps")
        .env("LC_ALL", "C")
        .env("TZ", "UTC")
        .arg("-ww")
        .args(columns)
        .arg("-p")
        .arg(pid.to_string())
        .output()
        .ok()?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    let mut words = listed.split_whitespace().map(str::to_owned);
    Some(Process {
        pid,
        parent: words.next()?.parse().ok()?,
        terminal: words.next().filter(|terminal| !terminal.starts_with('?')),
        started: words.by_ref().take(5).collect::<Vec<_>>().join(" "),
        command: join_paths(&words.collect::<Vec<_>>()),
    })
}

/// `ps` puts a space between arguments and quotes none, so only the disk can tell that several
/// words are one path.
fn join_paths(mut words: &[String]) -> Vec<String> {
    let mut arguments = Vec::new();
    while let [first, ..] = words {
        let longest = if first.starts_with('/') { words.len().min(MOST_WORDS_IN_PATH) } else { 1 };
        let is_file = |count: &usize| Path::new(&words[..*count].join(" ")).is_file();
        let (argument, rest) = words.split_at((2..=longest).rfind(is_file).unwrap_or(1));
        arguments.push(argument.join(" "));
        words = rest;
    }
    arguments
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
    fn a_path_from_ps_may_hold_spaces() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("Application Support/My Tools");
        fs::create_dir_all(&folder).unwrap();
        for file in ["claude", "node", "gemini.js", "vim"] {
            fs::write(folder.join(file), "").unwrap();
        }
        let harness = |line: &str| {
            let line = line.replace('~', folder.to_str().unwrap());
            let command = join_paths(&line.split(' ').map(str::to_owned).collect::<Vec<_>>());
            Process { pid: 2, parent: 1, started: String::new(), terminal: None, command }.harness()
        };
        assert_eq!(harness("~/claude fix the tests"), Some(Harness::Claude));
        assert_eq!(harness("~/node --no-warnings ~/gemini.js -y"), Some(Harness::Gemini));
        assert_eq!(harness("~/vim ~/claude"), None);
    }

    #[test]
    fn ps_gives_the_parent() {
        let Some(process) = from_ps(std::process::id()) else {
            assert!(Command::new("ps").output().is_err(), "ps is installed but was not understood");
            return;
        };
        assert_eq!(process.parent, std::os::unix::process::parent_id());
    }
}
