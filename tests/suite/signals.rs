//! Signals in the middle of `handoff` and `takeover --changes`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::sandbox::{BINARY, Dice, Sandbox, assert_has, has_strace, in_parallel};

const SIGNALS: [Signal; 4] = [Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL];

type Files = BTreeMap<String, String>;

/// Bob has changed, added, deleted and moved files. Anna has work of her own in those that he changed.
fn scene(count: usize) -> [Sandbox; 2] {
    let repo = Sandbox::new();
    let text = |n: usize| format!("file {n}\n{}", "line\n".repeat(20));
    for n in 0..count {
        repo.write(&format!("d/{n}"), text(n));
    }
    repo.write("gone/old", "old\n");
    repo.commit("folder", "a file\n");
    let [anna, bob] = ["anna", "bob"].map(|name| repo.worktree(name).session(name));
    for n in 0..count {
        anna.write(&format!("d/{n}"), format!("anna\n{}", text(n)));
        bob.write(&format!("d/{n}"), format!("{}bob\n", text(n)));
    }
    bob.shell(
        "mkdir new; mv gone/old new/old; rmdir gone; rm folder; mkdir folder; echo 1 >folder/inner",
    )
    .ok();
    bob.ok("task work");
    [anna, bob]
}

/// What git sees of the worktree, with each file's content.
fn files(tree: &Sandbox) -> Files {
    let listed = tree.git(&["ls-files", "--cached", "--others", "--exclude-standard"]);
    let read = |path: &str| Some((path.to_owned(), fs::read_to_string(tree.dir.join(path)).ok()?));
    listed.lines().filter_map(read).collect()
}

fn timed(tree: &Sandbox, line: &str) -> Duration {
    let started = Instant::now();
    tree.ok(line);
    started.elapsed()
}

/// Sends `signal` to the command and its children, as Ctrl-C or a tool's time-out does. True if that ended it.
fn interrupt(tree: &Sandbox, line: &str, signal: Signal, is_time: impl Fn() -> bool) -> bool {
    let words: Vec<_> = line.split(' ').collect();
    let mut child = tree.command(BINARY, &words).process_group(0).spawn().unwrap();
    while !is_time() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
    let _ = kill_process_group(Pid::from_child(&child), signal);
    !child.wait().unwrap().success()
}

fn after(delay: Duration) -> impl Fn() -> bool {
    let started = Instant::now();
    move || started.elapsed() > delay
}

fn run(lane: usize, rounds: usize, count: usize) -> Vec<String> {
    let [anna, bob] = scene(count);
    let (before, his) = (files(&anna), files(&bob));
    let saving = timed(&bob, "handoff yours");
    let taking = timed(&anna, "takeover bob --changes");
    let merged = files(&anna);
    let mut dice = Dice::new(lane as u64);
    let mut outcomes = Vec::new();
    for round in 0..rounds {
        let [anna, bob] = scene(count);
        let signal = SIGNALS[round % SIGNALS.len()];
        let mut share = |all: Duration| all * dice.below(110) as u32 / 100;

        let is_cut = interrupt(&bob, "handoff yours", signal, after(share(saving)));
        assert_eq!(files(&bob), his);
        let is_offered = anna.json("status")["unfinished"][0]["handed_off"] == true;
        assert!(is_offered || is_cut);
        outcomes.push(format!("handoff: {}", if is_cut { "cut" } else { "finished first" }));
        if !is_offered {
            bob.ok("handoff yours");
        }
        anna.git(&["worktree", "remove", "--force", "../bob"]);

        // Half come once the first file has changed, because the renames take a small part of the time.
        let is_late = after(share(taking));
        let has_begun = || !anna.dir.join("folder").is_file();
        let is_aimed = (round / SIGNALS.len()).is_multiple_of(2);
        interrupt(&anna, "takeover bob --changes", signal, || {
            if is_aimed { has_begun() } else { is_late() }
        });
        let now = files(&anna);
        let is_hers = anna.json("resume")["intent"] == "work";
        let outcome = match signal {
            _ if now == merged && is_hers => "all",
            _ if now == before && !is_hers => "nothing",
            Signal::KILL => "in part, and finished by running it again",
            _ => panic!("lane {lane}, round {round}: {signal:?} left a part"),
        };
        for path in before.keys().chain(merged.keys()).chain(now.keys()) {
            assert!(
                [&before, &merged].iter().any(|whole| whole.get(path) == now.get(path)),
                "{path}"
            );
        }
        assert!(signal == Signal::KILL || !anna.dir.join(".padlog-takeover").exists());
        anna.ok("takeover bob --changes");
        assert_eq!(files(&anna), merged);
        assert!(!anna.dir.join(".padlog-takeover").exists());
        let name = if signal == Signal::KILL { "SIGKILL" } else { "another signal" };
        outcomes.push(format!("takeover, {name}: {outcome}"));
    }
    outcomes
}

fn send_signals(lanes: usize, rounds: usize, count: usize) {
    let mut tally = BTreeMap::<_, usize>::new();
    for outcome in in_parallel(lanes, |lane| run(lane, rounds, count)).concat() {
        *tally.entry(outcome).or_default() += 1;
    }
    println!("{tally:#?}");
}

#[test]
fn a_signal_leaves_all_or_nothing() {
    send_signals(1, 8, 30);
}

#[test]
#[ignore = "takes several minutes"]
fn four_hundred_rounds() {
    send_signals(2, 200, 100);
}

#[test]
fn a_killed_takeover_is_reported_and_spares_what_was_edited_since() {
    if !has_strace() {
        return;
    }
    let [anna, bob] = scene(20);
    bob.ok("handoff yours");
    let file = anna.dir.join(".padlog-takeover/new/d/3");
    let kill = ["-P", file.to_str().unwrap(), "-e", "inject=/^rename:signal=KILL"];
    assert_ne!(anna.traced(&kill, "takeover bob --changes").code, 0);
    assert_has(&anna.ok("doctor"), &["did not finish", "padlog takeover bob --changes"]);
    assert!(files(&anna)["d/1"].contains("bob") && !files(&anna)["d/9"].contains("bob"));

    anna.write("d/1", format!("later\n{}", files(&anna)["d/1"]));
    anna.ok("takeover bob --changes");
    let now = files(&anna);
    assert!(now["d/1"].starts_with("later\nanna\n"));
    assert!((0..20).all(|n| now[&format!("d/{n}")].ends_with("line\nbob\n")));
    assert!(!anna.ok("doctor").contains("did not finish"));
}
