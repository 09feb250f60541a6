//! Waking an idle agent, with its client played by the test. `tests/clients` has the real ones.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::auto_sync::turn_on;
use crate::plans::team;
use crate::sandbox::{Outcome, Sandbox, assert_has, wait_until};
use crate::shared_plan::share;

fn hook(agent: &Sandbox, flags: &str, event: &str, prompt: &str) -> Outcome {
    let payload =
        json!({"hook_event_name": event, "session_id": "s1", "cwd": agent.dir, "prompt": prompt});
    agent.pipe(&format!("hook claude {flags}"), payload.to_string())
}

/// Returns the bell, once its listener has it.
fn start_and_stop(agent: &Sandbox) -> PathBuf {
    hook(agent, "", "SessionStart", "").ok();
    let reply: Value =
        serde_json::from_str(&hook(agent, "--wake", "SessionStart", "").ok()).unwrap();
    let bell = PathBuf::from(reply["hookSpecificOutput"]["watchPaths"][0].as_str().unwrap());
    hook(agent, "", "Stop", "").ok();
    assert_eq!(hook(agent, "--wake", "Stop", "").ok(), "");
    wait_until(|| fs::File::open(&bell).unwrap().try_lock_shared().is_err());
    bell
}

/// What the agent is told in the turn that it is woken for.
fn woken_turn(agent: &Sandbox) -> String {
    wait_until(|| hook(agent, "--wake", "FileChanged", "").code == 2);
    let told = hook(agent, "", "UserPromptSubmit", "padlog: there is news for you").ok();
    hook(agent, "", "Stop", "").ok();
    told
}

#[test]
fn pings_wake_an_agent_only_so_often() {
    let [main, anna, bob] = team("");
    let bell = start_and_stop(&anna);
    assert_eq!(hook(&anna, "--wake", "FileChanged", "").ok(), "");
    for round in 0..5 {
        assert_has(&bob.ok(&format!("ping anna 'round {round}'")), &["this wakes anna"]);
        assert_has(&woken_turn(&anna), &[&format!("round {round}")]);
    }
    assert!(!fs::read_to_string(&bell).unwrap().contains("round"));
    assert_has(&bob.run("ping anna again").stderr, &["could not be woken", "too often"]);
    assert_eq!(main.session("human/dashboard").json("ping anna 'from a person'")["woken"], true);
    woken_turn(&anna);

    hook(&anna, "", "UserPromptSubmit", "Go on with the fares").ok();
    assert_eq!(bob.json("ping anna 'in a turn'")["woken"], false);
    hook(&anna, "", "Stop", "").ok();
    main.git(&["config", "padlog.wake", "false"]);
    assert_has(&bob.run("ping anna off").stderr, &["padlog.wake is off"]);
    main.git(&["config", "padlog.wake", "true"]);
    assert_eq!(bob.json("ping anna on")["woken"], true);

    let held = fs::File::open(&bell).unwrap();
    hook(&anna, "", "SessionEnd", "").ok();
    wait_until(|| held.try_lock_shared().is_ok());
}

#[test]
fn a_plain_merge_wakes_an_agent_that_waits_for_it() {
    let [main, anna, bob] = team("- [ ] F1 Cap\n- [ ] F2 Show it (after F1)\n");
    anna.ok("next");
    anna.commit("fare.rs", "one\n");
    anna.ok("done");
    bob.run("next").no();
    start_and_stop(&bob);
    main.git(&["merge", "-q", "anna"]);
    assert_has(&woken_turn(&bob), &["is ready once you have merged main", "F2 Show it"]);
}

#[test]
fn an_item_given_back_in_another_clone_wakes_an_agent_that_waits() {
    let [anna, bob] = share(["anna", "bob"], 1);
    anna.ok("next");
    anna.ok("sync");
    turn_on(&bob);
    bob.run("next").no();
    start_and_stop(&bob);
    wait_until(|| bob.refs("pads") == anna.refs("pads"));
    // The sync that the session's start asked for must be over, so that only the listener can ask again.
    std::thread::sleep(std::time::Duration::from_secs(3));
    anna.ok("next --drop");
    anna.ok("sync");
    wait_until(|| bob.refs("pads") == anna.refs("pads"));
    assert_has(&woken_turn(&bob), &["F1 Part 1"]);
}

#[test]
fn waking_is_installed_only_when_asked_for_and_comes_out_again() {
    let repo = Sandbox::new();
    let files = [".claude/settings.json", ".codex/hooks.json", ".opencode/plugins/padlog.js"];
    let waking = || {
        files.map(|file| {
            let text = fs::read_to_string(repo.dir.join(file)).unwrap();
            text.contains("WAKES = true") || (file.ends_with("json") && text.contains("--wake"))
        })
    };
    repo.fails(2, "init --wake");
    repo.ok("init --hooks --harness claude,codex,opencode");
    assert_eq!(waking(), [false; 3]);
    assert!(!repo.ok("doctor").contains("waking"));
    hook(&repo, "", "SessionStart", "").ok();
    hook(&repo, "", "Stop", "").ok();
    assert_has(&repo.session("bob").run("ping anna hello").stderr, &["init --hooks --wake"]);
    repo.ok("init --hooks --wake --harness claude,codex,opencode");
    repo.ok("init --hooks --harness claude,codex,opencode");
    assert_eq!(waking(), [true; 3]);
    assert!(!repo.ok("doctor").contains("out of date"));
    repo.ok("deinit");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}
