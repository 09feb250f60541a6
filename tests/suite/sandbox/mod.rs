//! A sealed place to run the real binary and real git: temporary home, cleared environment.

pub mod daemon;
mod dice;
mod outcome;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};

pub use dice::{Dice, setting};
pub use outcome::{Outcome, assert_has, column, draft_in};
use serde_json::Value;

/// The program under test: this build, or the `padlog` at the absolute path `PADLOG_TEST_BINARY`.
pub const BINARY: &str = match option_env!("PADLOG_TEST_BINARY") {
    Some(other) => other,
    None => env!("CARGO_BIN_EXE_padlog"),
};

/// A directory to run in and an environment to run with. Copies share one temporary tree.
#[derive(Clone)]
pub struct Sandbox {
    root: Arc<Root>,
    pub dir: PathBuf,
    env: Vec<(String, String)>,
    /// Another user, with a copy of the binary that they can reach.
    outsider: Option<PathBuf>,
}

struct Root(tempfile::TempDir);

impl Drop for Root {
    fn drop(&mut self) {
        let _ = Command::new("chmod").arg("-R").arg("u+w").arg(self.0.path()).status();
    }
}

impl Sandbox {
    /// A repository with one commit.
    pub fn new() -> Self {
        let sandbox = Self::unborn(&[]);
        sandbox.commit("README.md", "hello\n");
        sandbox
    }

    pub fn unborn(init_options: &[&str]) -> Self {
        let outside = Self::outside();
        outside.git(&[&["init", "-q", "-b", "main"], init_options, &["repo"]].concat());
        outside.at("repo")
    }

    pub fn outside() -> Self {
        let root = tempfile::tempdir().unwrap();
        let dir = root.path().canonicalize().unwrap();
        let path = |name: &str| {
            fs::create_dir_all(dir.join(name)).unwrap();
            dir.join(name).display().to_string()
        };
        let bin = Path::new(BINARY).parent().unwrap().display();
        let env = [
            ("HOME", path("home")),
            ("TMPDIR", path("tmp")),
            ("PATH", format!("{bin}:{}", std::env::var("PATH").unwrap())),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_CEILING_DIRECTORIES", dir.parent().unwrap().display().to_string()),
            ("PADLOG_SESSION", "anna".into()),
            ("PADLOG_HOOK_BUDGET", "1m".into()),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value)).into();
        Self { root: Arc::new(Root(root)), dir, env, outsider: None }
    }

    /// A path below the temporary tree, beside the repository.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.root.0.path().canonicalize().unwrap().join(name)
    }

    pub fn at(&self, path: impl AsRef<Path>) -> Self {
        Self { dir: self.dir.join(path), ..self.clone() }
    }

    pub fn with(&self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        let mut copy = self.without(name);
        copy.env.push((name.into(), value.as_ref().to_str().unwrap().into()));
        copy
    }

    pub fn without(&self, name: &str) -> Self {
        let mut copy = self.clone();
        copy.env.retain(|(known, _)| known != name);
        copy
    }

    pub fn session(&self, name: &str) -> Self {
        self.with("PADLOG_SESSION", name)
    }

    /// The same, with the clock this many minutes past a fixed start.
    pub fn minute(&self, minutes: i64) -> Self {
        let time = jiff::Timestamp::from_second(1_772_355_600 + minutes * 60).unwrap();
        self.with("PADLOG_NOW", time.to_string())
    }

    /// Starts a command that keeps printing.
    pub fn follow(&self, arguments: &[&str]) -> Stream {
        let mut child = self.command(BINARY, arguments).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Stream { child, receiver }
    }

    /// Clones of one bare remote, `origin`, each with a session of its own name.
    pub fn clones<const N: usize>(names: [&str; N]) -> [Self; N] {
        let seed = Self::new();
        seed.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
        names.map(|name| seed.another_clone(name))
    }

    pub fn another_clone(&self, name: &str) -> Self {
        self.at(self.beside("")).git(&["clone", "-q", "origin.git", name]);
        self.at(self.beside(name)).session(name)
    }

    /// The commands of the padlog processes that run anywhere in the temporary tree.
    pub fn processes(&self) -> Vec<String> {
        let system = sysinfo::System::new_all().unwrap();
        let is_here = |process: &&sysinfo::Process| {
            process.cwd().is_some_and(|cwd| cwd.starts_with(self.beside("")))
        };
        system
            .processes_by_name("padlog".as_ref())
            .filter(is_here)
            .map(|process| format!("{:?}", process.cmd()))
            .collect()
    }

    pub fn origin(&self) -> Self {
        self.at(self.beside("origin.git"))
    }

    /// Each ref below `refs/padlog/` and `folder`, with its commit.
    pub fn refs(&self, folder: &str) -> String {
        self.git(&["for-each-ref", &format!("refs/padlog/{folder}")])
    }

    pub fn worktree(&self, name: &str) -> Self {
        let path = self.beside(name);
        self.git(&["worktree", "add", "-q", "-b", name, path.to_str().unwrap()]);
        self.at(path)
    }

    /// Makes the repository unwritable. Root ignores permissions, so it becomes another user.
    pub fn read_only(&self) -> Self {
        self.git(&["config", "--global", "safe.directory", "*"]);
        self.shell("chmod -R a+rX .. && chmod a+w \"$TMPDIR\" && chmod -R a-w .git").ok();
        if fs::metadata(&self.dir).unwrap().uid() != 0 {
            return self.clone();
        }
        let copy = self.beside("padlog");
        self.exec("cp", &[BINARY, copy.to_str().unwrap()], b"").ok();
        Self { outsider: Some(copy), ..self.clone() }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn commit(&self, path: &str, content: &str) {
        self.write(path, content);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "-m", path]);
    }

    /// An executable shell script. A child writes it, so no thread of ours holds it open.
    pub fn script(&self, path: &Path, body: &str) {
        self.exec("tee", &[path.to_str().unwrap()], format!("#!/bin/sh\n{body}\n").as_bytes()).ok();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let outsider = self.outsider.as_ref().filter(|_| program == BINARY);
        let mut command = Command::new(outsider.map_or(Path::new(program), PathBuf::as_path));
        if outsider.is_some() {
            command.uid(65_534).gid(65_534);
        }
        command.args(arguments).current_dir(&self.dir).env_clear().envs(self.env.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn exec(&self, program: &str, arguments: &[&str], input: &[u8]) -> Outcome {
        let mut child = self.command(program, arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        Outcome {
            command: format!("{program} {arguments:?}"),
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// Runs padlog. `line` is split into words as a shell would split it.
    pub fn run(&self, line: &str) -> Outcome {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, input: impl AsRef<[u8]>) -> Outcome {
        let words = shell_words::split(line).unwrap();
        self.exec(BINARY, &words.iter().map(String::as_str).collect::<Vec<_>>(), input.as_ref())
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).ok()
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("--json {line}"))).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, code: i32, line: &str) -> String {
        self.run(line).fails(code)
    }

    pub fn shell(&self, script: &str) -> Outcome {
        self.exec("sh", &["-ec", script], b"")
    }

    /// Runs git with an identity, which padlog itself is never given.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let settings = [
            "-c",
            "user.name=Dev",
            "-c",
            "user.email=dev@example.com",
            "-c",
            "protocol.file.allow=always",
        ];
        self.exec("git", &[&settings[..], arguments].concat(), b"").ok()
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        let fsck = self.exec("git", &["fsck", "--strict", "--no-dangling", "--no-progress"], b"");
        assert!(fsck.stderr.lines().all(|line| line.starts_with("notice:")), "{}", fsck.stderr);
        assert_eq!(fsck.ok(), "");
    }

    /// All that padlog must leave alone.
    pub fn users_state(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let files = ["HEAD", "index", "config"]
            .map(|name| fs::read(self.dir.join(".git").join(name)).unwrap());
        (
            files,
            self.git(&["--no-optional-locks", "status", "--porcelain", "--ignored"]),
            self.git(&["branch", "-av"]),
        )
    }

    /// A repository whose pad 1 holds `fixtures/plan.md`.
    pub fn with_plan() -> Self {
        let sandbox = Self::new();
        sandbox.pipe("pad create 'OAuth rollout'", PLAN).ok();
        sandbox
    }

    /// A repository with one document of every kind, and a backup of them in `../seed.bundle`.
    pub fn with_everything() -> Self {
        let repo = Self::with_plan();
        for command in [
            "pad create Second --text two",
            "fact one --pin",
            "journal add plan one",
            "claim README.md",
            "audit init --run r --area a=README.md",
            "audit append --area a --kind cleared --claim one",
            "backup ../seed.bundle",
        ] {
            repo.ok(command);
        }
        repo
    }

    /// Tests that need reftable are skipped with an older git, except in CI.
    pub fn has_reftable(&self) -> bool {
        let works = self.exec("git", &["refs", "migrate", "-h"], b"").code == 129;
        assert!(works || std::env::var_os("CI").is_none(), "CI needs git 2.46 or later");
        works
    }

    /// Runs padlog under strace, which writes to `../trace`.
    pub fn traced(&self, options: &[&str], line: &str) -> Outcome {
        let words = shell_words::split(line).unwrap();
        let start =
            ["-qq", "-o", "../trace"].into_iter().chain(options.iter().copied()).chain([BINARY]);
        self.exec("strace", &start.chain(words.iter().map(String::as_str)).collect::<Vec<_>>(), b"")
    }

    pub fn body(&self, id: u32) -> String {
        self.ok(&format!("pad read {id} --raw"))
    }
}

pub const PLAN: &str = include_str!("../../../fixtures/plan.md");

/// Runs `work(0)` to `work(count - 1)` at once.
pub fn in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&std::sync::Barrier::new(count), &work);
    std::thread::scope(|scope| {
        let begin = |n| {
            scope.spawn(move || {
                start.wait();
                work(n)
            })
        };
        let threads: Vec<_> = (0..count).map(begin).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

pub struct Stream {
    pub child: std::process::Child,
    receiver: mpsc::Receiver<String>,
}

impl Stream {
    pub fn line(&self) -> String {
        self.receiver.recv_timeout(std::time::Duration::from_secs(60)).unwrap()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn fixture(name: &str) -> String {
    format!("{}/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Tests that need strace are skipped without it, except in CI.
pub fn has_strace() -> bool {
    let works = Command::new("strace")
        .args(["-o", "/dev/null", "true"])
        .status()
        .is_ok_and(|status| status.success());
    assert!(works || std::env::var_os("CI").is_none(), "CI needs a working strace");
    works
}

#[track_caller]
pub fn wait_until(is_ready: impl Fn() -> bool) {
    let started = std::time::Instant::now();
    while !is_ready() {
        assert!(started.elapsed().as_secs() < 60, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}
