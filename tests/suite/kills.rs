//! SIGKILL in the middle of every kind of write.
//!
//! Half of the kills come after a random delay. The others come from strace, on entry to a random
//! one of the system calls that change a file, which is where the narrow windows are.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::sandbox::{BINARY, Dice, Sandbox, has_strace, in_parallel};

/// Commands that set the scene, the write, a command whose output then shows it, and the text that
/// shows it. `@` is a word that is new each time, and `%` the pad's revision.
struct Write(&'static [&'static str], &'static str, &'static str, &'static str);

const NOTES: &str = "audit list-notes --limit 9999";
const WRITES: [Write; 26] = [
    Write(&[], "pad create @ --text @-body", "pad find @-body", "@"),
    Write(&[], "pad append 1 --text @", "pad read 1 --raw", "@"),
    Write(&[], "pad append 1 --section Log --create --text @", "pad read 1 --raw", "@"),
    Write(
        &[],
        "pad edit-section 2 S --create --text @ --revision %",
        "pad history 2 --full --limit 9999",
        "@",
    ),
    Write(&[], "pad replace 2 --text @ --revision %", "pad history 2 --full --limit 9999", "@"),
    Write(&[], "pad rename 2 @", "pad history 2 --limit 9999", "@"),
    Write(
        &["pad append 2 --text @"],
        "pad revert 2 r1 --revision %",
        "pad history 2 --limit 1",
        "revert",
    ),
    Write(&["pad create Spare"], "pad trash ^ --reason @ --revision 1", "pad history ^", "@"),
    Write(&[], "fact @", "facts --all --full", "@"),
    Write(&["fact spare"], "forget ^ @", "facts --all --full", "@"),
    Write(&[], "journal add note @", "journal read", "@"),
    Write(&["journal add note @"], "journal archive", "journal list --archives", "anna"),
    Write(&["journal add note @"], "done", "journal list --archives", "anna"),
    Write(&["--session bob task waiting"], "ping bob @", "journal read --name bob", "@"),
    Write(
        &["--session @ journal add note x", "--session @ done"],
        "journal janitor --days 0",
        "status",
        "Your session",
    ),
    Write(&[], "task @", "status", "@"),
    Write(&[], "claim @", "status --full", "@"),
    Write(&[], "audit append --area a --kind meta --claim @", NOTES, "@"),
    Write(&[], "audit set-area a deferred --reason @", NOTES, "@"),
    Write(&[], "audit add-area @=README.md", "audit status --full", "@"),
    Write(
        &["audit add-area x@=README.md"],
        "audit next --worker @",
        "audit history --limit 9999",
        "@",
    ),
    Write(&[], "--session other audit init --run @", "audit list --limit 9999", "@"),
    Write(
        &["-C ../peer fact @", "-C ../peer sync ../origin.git", "fact x"],
        "sync ../origin.git",
        "facts --all --full",
        "@",
    ),
    Write(
        &["-C ../peer pad append 1 --text @", "-C ../peer backup ../peer.bundle"],
        "import backup ../peer.bundle",
        "pad read 1 --raw",
        "@",
    ),
    Write(&[], "import harnery ../harnery/@.md", "journal read --owner @", "@"),
    Write(&["fact @"], "gc", "facts --all --full", "@"),
];

/// With how many of each a write may make.
const CALLS: [(&str, usize); 5] = [
    ("fsync", 9),
    ("?rename,?renameat,?renameat2", 5),
    ("write", 6),
    ("fadvise64", 3),
    ("?mkdir,?mkdirat", 2),
];

#[derive(Debug, Default)]
struct Tally {
    killed: usize,
    /// Killed, but only once the write had landed.
    landed: usize,
    finished: usize,
}

fn users_git_works(repo: &Sandbox) {
    repo.git(&["branch", "doomed"]);
    repo.git(&["gc", "-q"]);
    repo.git(&["branch", "-q", "-D", "doomed"]);
    repo.git(&["fetch", "-q", "../origin.git", "main"]);
    repo.assert_sound();
}

fn run(lane: u64, rounds: usize) -> Tally {
    let repo = Sandbox::with_everything();
    repo.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
    repo.another_clone("peer").ok("import backup ../seed.bundle");
    let (mut dice, mut tally, uses_strace) = (Dice::new(lane), Tally::default(), has_strace());
    let (mut durations, mut lasting) = (HashMap::new(), Vec::new());
    let before = repo.users_state();
    for round in 0..rounds {
        let Write(scene, write, check, sign) = &WRITES[(round + lane as usize * 7) % WRITES.len()];
        let word = format!("w{round}w");
        repo.write(
            &format!("../harnery/{word}.md"),
            format!("## [2026-03-01T09:00:00Z] note\n{word}\n"),
        );
        let ids: Vec<_> = scene
            .iter()
            .map(|command| repo.json(&command.replace('@', &word))["id"].to_string())
            .collect();
        let revision = repo.json("pad read 2")["revision"].to_string();
        let [write, check, sign] = [write, check, sign].map(|text| {
            text.replace('@', &word)
                .replace('%', &revision)
                .replace('^', ids.last().map_or("", |id| id))
        });

        let kind = write.split(' ').next().unwrap().to_owned();
        let (code, started) = if uses_strace && dice.below(2) == 0 {
            let (calls, most) = CALLS[dice.below(CALLS.len())];
            let inject = format!("inject={calls}:signal=KILL:when={}", 1 + dice.below(most));
            (repo.traced(&["-e", &format!("trace={calls}"), "-e", &inject], &write).code, inject)
        } else {
            let delay = durations.get(&kind).copied().unwrap_or(Duration::from_millis(15))
                * dice.below(110) as u32
                / 100;
            let mut child =
                repo.command(BINARY, &write.split(' ').collect::<Vec<_>>()).spawn().unwrap();
            std::thread::sleep(delay);
            child.kill().unwrap();
            (child.wait().unwrap().code().unwrap_or(-1), format!("{delay:?}"))
        };
        let context = format!("lane {lane}, round {round}: `{write}`, {started}");
        assert!([0, -1].contains(&code), "{context} exited {code}");

        let has_landed = repo.run(&check).stdout.contains(&sign);
        assert!(has_landed || code != 0, "{context} was acknowledged and lost");
        tally.finished += usize::from(code == 0);
        tally.killed += usize::from(code != 0);
        tally.landed += usize::from(code != 0 && has_landed);
        // Before anything of ours can tidy up.
        users_git_works(&repo);
        if !has_landed || !write.contains(&word) && !write.contains("--revision") {
            let started = Instant::now();
            repo.ok(&write);
            durations.insert(kind, started.elapsed().min(Duration::from_millis(150)));
            assert!(repo.ok(&check).contains(&sign), "{context}");
        }
        assert!(!repo.run("status").stderr.contains("warning"), "{context}");
        if check.contains("--all") || check.contains("9999") || check.contains("--raw") {
            lasting.push((check, sign));
        }
    }
    let mut outputs = HashMap::new();
    for (check, sign) in lasting {
        assert!(
            outputs.entry(check.clone()).or_insert_with(|| repo.ok(&check)).contains(&sign),
            "{sign} is gone from `{check}`"
        );
    }
    let findings = repo.json("doctor --fix")["findings"].clone();
    let mut findings = findings.as_array().unwrap().iter();
    assert!(findings.all(|finding| finding["status"] == "ok" || finding["check"] == "leftovers"));
    assert_eq!(repo.users_state(), before);
    tally
}

fn kill_writers(lanes: usize, rounds: usize) {
    let tallies = in_parallel(lanes, |lane| run(lane as u64, rounds));
    let sum = |count: fn(&Tally) -> usize| tallies.iter().map(count).sum::<usize>();
    let (killed, landed, finished) =
        (sum(|tally| tally.killed), sum(|tally| tally.landed), sum(|tally| tally.finished));
    println!(
        "{killed} killed ({landed} of them after their write showed), {finished} finished first"
    );
    assert!(killed > lanes * rounds / 4);
}

#[test]
fn killed_writers_lose_nothing_and_harm_nothing() {
    kill_writers(2, WRITES.len());
}

#[test]
#[ignore = "takes several minutes"]
fn two_thousand_rounds() {
    kill_writers(8, 250);
}
