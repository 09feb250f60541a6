//! A temporary repository to measure in, and the commands that run there.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The program to measure: this build, or the `padlog` at the absolute path `PADLOG_TEST_BINARY`.
pub const BINARY: &str = match option_env!("PADLOG_TEST_BINARY") {
    Some(other) => other,
    None => env!("CARGO_BIN_EXE_padlog"),
};

pub const CAT_FILE: &str = "`git cat-file -p`";
pub const SQLITE: &str = "`sqlite3` insert";

pub struct Workspace {
    home: tempfile::TempDir,
    binary: String,
}

/// A command, given the number of the run so that each write can differ.
pub type Job<'a> = Box<dyn Fn(usize) -> Command + 'a>;

impl Workspace {
    pub fn new() -> Self {
        Self::of(BINARY)
    }

    /// It lies under `target`, because the system's temporary directory may not be on a disk.
    pub fn of(binary: &str) -> Self {
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let workspace = Self { home, binary: binary.to_owned() };
        workspace.git(&["init", "-q", "-b", "main"]);
        workspace.commit();
        workspace
    }

    pub fn commit(&self) {
        let identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"];
        self.git(&[&identity[..], &["commit", "-q", "--allow-empty", "-m", "Work"]].concat());
    }

    /// Commits 2,000 Rust files of 20 functions each, in 100 directories.
    pub fn add_sources(&self) {
        for n in 0..2_000 {
            let function = |k: usize| {
                let name = noise(n * 20 + k, 8);
                format!(
                    "pub fn {name}(tries: u32) -> u32 {{\n    let wait = tries * {k};\n    wait.min({n})\n}}\n\n"
                )
            };
            self.write(&source(n), &(0..20).map(function).collect::<String>());
        }
        self.git(&["add", "src"]);
        self.commit();
    }

    /// A fact on one function of the `n`th source file.
    pub fn add_cited_fact(&self, n: usize, options: &[&str]) {
        let body = format!("Module {n} retries twice, then gives the error to its caller");
        self.padlog(
            &[&["fact", &body, "--cite", &format!("{}:11-14", source(n))], options].concat(),
        );
    }

    /// A command whose program is found in advance, so that no side pays for a PATH search.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let path = std::env::var_os("PATH").unwrap();
        let found: Option<PathBuf> =
            std::env::split_paths(&path).map(|dir| dir.join(program)).find(|file| file.is_file());
        let mut command = Command::new(
            found.unwrap_or_else(|| panic!("the benchmark needs {program} on the PATH")),
        );
        command.args(arguments).current_dir(self.home.path()).env_clear();
        command.env("PATH", path).env("HOME", self.home.path()).env("PADLOG_SESSION", "bench");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn git(&self, arguments: &[&str]) {
        run(self.command("git", arguments));
    }

    pub fn padlog(&self, arguments: &[&str]) {
        run(self.command(&self.binary, arguments));
    }

    /// padlog with the words of `line`, where `{}` is the number of the run.
    pub fn job<'a>(&'a self, line: &'a str) -> Job<'a> {
        Box::new(move |n| {
            self.command(
                &self.binary,
                &line.replace("{}", &n.to_string()).split(' ').collect::<Vec<_>>(),
            )
        })
    }

    /// A hook of Claude Code's with this payload.
    pub fn hook<'a>(&'a self, event: &'a str, payload: serde_json::Value) -> Job<'a> {
        Box::new(move |n| {
            let mut payload = payload.clone();
            (payload["hook_event_name"], payload["session_id"]) = (event.into(), "bench".into());
            self.write(".git/payload.json", &payload.to_string());
            let mut hook = self.job("hook claude")(n);
            hook.stdin(std::fs::File::open(self.path(".git/payload.json")).unwrap());
            hook
        })
    }

    pub fn cat_file(&self) -> Job<'_> {
        Box::new(|_| self.command("git", &["cat-file", "-p", "refs/padlog/pads/1:pad.md"]))
    }

    pub fn sqlite_insert(&self) -> Job<'_> {
        run(self.command(
            "sqlite3",
            &["notes.db", "pragma journal_mode=wal; create table if not exists notes(body)"],
        ));
        Box::new(|n| {
            self.command(
                "sqlite3",
                &["notes.db", &format!("insert into notes values ('line {n}')")],
            )
        })
    }

    /// The disk blocks that the object files take. Packing may remove one at any moment.
    pub fn object_bytes(&self, git_dir: &str) -> u64 {
        let entries = |folder| std::fs::read_dir(folder).into_iter().flatten().flatten();
        let files =
            entries(self.path(git_dir).join("objects")).flat_map(|folder| entries(folder.path()));
        files.flat_map(|file| file.metadata()).map(|file| file.blocks() * 512).sum()
    }

    /// Through an import, which is one commit for all.
    pub fn add_facts(&self, count: usize) {
        let script = format!(
            "create table weaver_meta(key, value);
             create table notes as select value as id, 'Module ' || value || ' retries twice' as body,
               value as created_at from generate_series(1, {count})"
        );
        run(self.command("sqlite3", &["weaver.db", &script]));
        self.padlog(&["import", "weaver", "weaver.db"]);
    }

    /// Adds pads of 4 KB with these numbers. Every hundredth holds the word `needle`.
    pub fn add_pads(&self, numbers: std::ops::RangeInclusive<usize>) {
        for n in numbers {
            self.padlog(&["pad", "create", &format!("Workstream {n}"), "--text", &document(n)]);
        }
    }
}

pub fn source(n: usize) -> String {
    format!("src/m{}/f{n}.rs", n % 100)
}

pub fn run(mut command: Command) {
    assert!(command.status().unwrap().success(), "{command:?} failed");
}

/// Letters that hardly compress.
pub fn noise(seed: usize, length: usize) -> String {
    let letter = |place: usize| {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, place));
        char::from(b'a' + (hash % 26) as u8)
    };
    (0..length).map(letter).collect()
}

/// 4 KB of Markdown that differs with `seed`.
pub fn document(seed: usize) -> String {
    const WORDS: [&str; 12] = [
        "token",
        "callback",
        "the",
        "retry",
        "of",
        "Session",
        "cache",
        "must",
        "parser",
        "—",
        "`main.rs`",
        "before",
    ];
    let mut text = String::new();
    let mut state = seed as u64;
    for section in ["Goal", "Decisions", "Findings", "Next"] {
        text += &format!("# {section}\n\n");
        let end = text.len() + 970;
        while text.len() < end {
            text.push('-');
            for _ in 0..10 {
                state = state
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1_442_695_040_888_963_407);
                text.extend([" ", WORDS[(state >> 33) as usize % WORDS.len()]]);
            }
            text.push('\n');
        }
        text.push('\n');
    }
    text + if seed.is_multiple_of(100) { "needle\n" } else { "" }
}
