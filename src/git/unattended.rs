//! A git on the network that nobody watches: it cannot ask anything, and its time is limited.
//!
//! ssh opens the terminal itself, so git must have none. It runs below a padlog process that has
//! left the terminal's session, and that keeps the time even if the one that started it is killed.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group, setsid};

/// The exit code for a git whose time ran out, which is also that of `timeout`.
pub(super) const TIMED_OUT: u8 = 124;
/// How long git has to remove its locks.
const GRACE: Duration = Duration::from_secs(1);
const NO_PROMPTS: [(&str, &str); 4] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    // An empty one also overrides `core.askPass` and `SSH_ASKPASS`.
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
];

#[derive(Clone, Debug)]
pub struct Unattended {
    /// The padlog binary.
    pub program: PathBuf,
    pub limit: Duration,
    /// The shell command that git runs for ssh. It is `None` where `GIT_SSH` names a program.
    pub ssh: Option<String>,
}

impl Unattended {
    /// The command that runs `git` in this way.
    pub(super) fn around(&self, git: &Command) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["unattended-git", &self.limit.as_millis().to_string(), "--"]);
        command.args(["-c", "credential.interactive=false"]).args(git.get_args());
        for (variable, value) in git.get_envs() {
            match value {
                Some(value) => command.env(variable, value),
                None => command.env_remove(variable),
            };
        }
        if let Some(directory) = git.get_current_dir() {
            command.current_dir(directory);
        }
        command.envs(NO_PROMPTS).envs(self.batch_ssh().map(|ssh| ("GIT_SSH_COMMAND", ssh)));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Without this OpenSSH tries empty passwords, which servers count against the user.
    fn batch_ssh(&self) -> Option<String> {
        let ssh = self.ssh.as_ref()?;
        let program = ssh.split_whitespace().next()?.rsplit('/').next()?;
        (program == "ssh").then(|| format!("{ssh} -o BatchMode=yes"))
    }
}

/// What the process around git does. It returns the code to exit with.
pub fn supervise(limit: Duration, arguments: &[OsString]) -> io::Result<u8> {
    setsid()?;
    let mut git = Command::new("git").args(arguments).process_group(0).spawn()?;
    let group = Pid::from_child(&git);
    let (sender, ended) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(git.wait()))?;
    if let Ok(status) = ended.recv_timeout(limit) {
        return Ok(status?.code().map_or(TIMED_OUT, |code| code as u8));
    }
    let _ = kill_process_group(group, Signal::TERM);
    let _ = ended.recv_timeout(GRACE);
    let _ = kill_process_group(group, Signal::KILL);
    Ok(TIMED_OUT)
}
