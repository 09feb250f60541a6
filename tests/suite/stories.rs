//! An agent that never calls padlog, and what is remembered of it.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use expect_test::expect;
use serde_json::{Value, json};

use crate::board::{project, set};
use crate::sandbox::{Sandbox, assert_has, column};

const TASK: &str = "Cap the fare at 90, and never use floats";

/// A session of Claude Code, as its hooks report it.
struct Silent(Sandbox);

impl Silent {
    fn start(place: &Sandbox, name: &str) -> Self {
        let agent = Self(place.session(name));
        agent.hook("SessionStart", json!({}));
        agent
    }

    fn hook(&self, event: &str, mut payload: Value) -> String {
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!("s");
        let reply = self.0.pipe("hook claude", payload.to_string()).ok();
        let reply: Value = serde_json::from_str(&reply).unwrap_or_default();
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    fn prompt(&self, text: &str) -> String {
        self.hook("UserPromptSubmit", json!({"prompt": text}))
    }

    fn tool(&self, name: &str, input: Value, response: Value) -> String {
        self.hook(
            "PostToolUse",
            json!({"tool_name": name, "tool_input": input, "tool_response": response}),
        )
    }

    fn run(&self, command: &str) -> String {
        let ran = self.0.shell(command);
        if ran.code == 0 {
            return self.tool(
                "Bash",
                json!({"command": command}),
                json!({"stdout": ran.stdout, "stderr": ran.stderr}),
            );
        }
        let error = format!("Exit code {}\n{}", ran.code, ran.stdout);
        self.hook(
            "PostToolUseFailure",
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "error": error}),
        )
    }

    fn stop(&self, words: &str) {
        self.hook("Stop", json!({"last_assistant_message": words}));
    }
}

/// Its tests pass if the fare has a cap.
fn tested_project() -> Sandbox {
    let repo = project();
    repo.script(&repo.dir.join("check"), "grep -q cap src/fare.rs");
    repo.shell("git add -A; git commit -qm Check; git config padlog.test ./check").ok();
    repo
}

fn row(repo: &Sandbox, branch: &str) -> Value {
    repo.json(&format!("board {branch}"))[0].clone()
}

#[test]
fn what_it_was_asked_and_did_comes_back() {
    let repo = tested_project().minute(0);
    let agent = Silent::start(&repo, "anna");
    for prompt in [
        "/model",
        TASK,
        "yes, go on",
        "<task-notification>a job has ended</task-notification>",
        "also log each refund",
    ] {
        agent.prompt(prompt);
    }
    agent.tool("ExitPlanMode", json!({}), json!({"plan": "1. Cap\n2. Test"}));
    for (id, subject) in [("1", "Add the cap"), ("2", "Test it")] {
        agent.tool("TaskCreate", json!({"subject": subject}), json!({"task": {"id": id}}));
    }
    agent.tool("TaskUpdate", json!({"taskId": "1", "status": "completed"}), json!({}));
    agent.run("git switch -qc cap");
    agent.run(&set(5, "cap"));
    agent.run("./check");
    agent.run("git commit -qam Cap");
    agent.stop("I used integer pence, as doubles drift.");
    expect![[r#"
        padlog holds this repository's shared working memory. Your session: anna
        As the hooks saw it:
          Asked: Cap the fare at 90, and never use floats
          Also asked:
            just now: also log each refund
          Approved plan: 1. Cap
              2. Test
          To do:
            [x] Add the cap
            [ ] Test it
          tests passed: `./check`
          Last words: I used integer pence, as doubles drift.
    "#]]
    .assert_eq(&agent.hook("SessionStart", json!({"source": "compact"})));
    let board = repo.ok("board").replace(repo.dir.to_str().unwrap(), "here");
    expect![[r#"
        unmerged  cap: asked "Cap the fare at 90, and never use floats"
                  1 commit ahead, in here, just now
                  anna is at its prompt
                  tests passed: `./check`
                  last words: "I used integer pence, as doubles drift."

        Merge in this order: cap

        The base is main.
    "#]]
    .assert_eq(&board);

    let hits = repo.json("search 'why integer pence' --kind story");
    assert_eq!(column(&hits, "read"), json!(["padlog board cap"]));
    repo.shell(
        "git switch -q main; git merge -q --squash cap; git commit -qm Squash; git branch -qD cap",
    )
    .ok();
    assert_has(&repo.ok("about src/fare.rs:5"), &["anna on cap", TASK, "also log each refund"]);
    assert_eq!(repo.json("about src/fare.rs:6")["authors"], json!([]));
    assert_has(&repo.ok("board cap"), &[TASK, "[x] Add the cap", "doubles drift"]);
}

#[test]
fn a_result_is_current_only_for_the_files_that_were_tested() {
    let repo = tested_project();
    let agent = Silent::start(&repo.worktree("cap"), "anna");
    let tests = || {
        let tests = &row(&repo, "cap")["tests"];
        format!("{} {}", tests["result"].as_str().unwrap(), tests["current"])
    };
    agent.run("./check");
    assert_eq!(tests(), "failed true");
    assert_has(&agent.0.run("preflight src").stderr, &["the last test run failed"]);
    agent.run("./check || true");
    assert_eq!(tests(), "unknown true");
    agent.run(&format!("{} && ./check", set(5, "cap")));
    for (script, expected) in [
        ("true", "passed true"),
        ("echo x >new", "passed false"),
        ("rm new; git stash -q", "passed false"),
        ("git stash pop -q; git commit -qam Cap", "passed true"),
        ("git worktree remove .", "passed true"),
    ] {
        agent.0.shell(script).ok();
        assert_eq!(tests(), expected, "{script}");
    }
    let agent = Silent::start(&repo, "bob");
    agent.run("./check");
    assert_has(&agent.0.run("done").stderr, &["the last test run failed"]);
    agent.run(&format!("git merge -q cap && ./check && {}", set(5, "x")));
    assert_eq!(row(&repo, "main")["tests"]["current"], false);
}

#[test]
fn a_question_or_a_permission_waits_for_the_person() {
    let repo = project();
    let agent = Silent::start(&repo.worktree("cap"), "anna");
    let state = || row(&repo, "cap")["state"].clone();
    agent.prompt(TASK);
    agent.hook(
        "Notification",
        json!({"notification_type": "permission_prompt", "message": "May it run rm?"}),
    );
    assert_eq!(state(), "waiting");
    agent.run(&set(5, "cap"));
    assert_eq!(state(), "working");
    agent.stop("It is capped.\n\nShould children pay too?");
    agent.prompt("<task-notification>a job has ended</task-notification>");
    assert_eq!(state(), "waiting");
    agent.prompt("yes");
    assert_eq!(state(), "working");
    let other = Silent::start(&repo, "bob");
    assert_has(&other.run(&set(5, "floor")), &["conflicts with the branch cap", TASK]);
    agent.0.ok("task 'declared by hand'");
    assert_eq!(row(&repo, "cap")["task"], "declared by hand");
}

#[test]
fn each_branch_keeps_its_own_story() {
    let repo = project();
    let agent = Silent::start(&repo, "anna");
    for name in ["cap", "floor"] {
        agent.prompt(&format!("Give the fare a {name}"));
        agent.run(&format!(
            "git switch -qc {name} main && echo x >{name} && git add -A && git commit -qm {name}"
        ));
        agent.run("git switch -q main");
        agent.stop(&format!("It has a {name}."));
    }
    for name in ["cap", "floor"] {
        let row = row(&repo, name);
        assert_eq!(row["task"], format!("Give the fare a {name}"));
        assert_eq!(row["last_words"], format!("It has a {name}."));
        assert_eq!(row["stories"][0]["requests"], json!([]));
    }
}

#[test]
fn a_story_is_private_and_expires() {
    let repo = project().minute(0);
    repo.git(&["config", "core.sharedRepository", "group"]);
    let agent = Silent::start(&repo, "anna");
    let token = format!("ghp_{}", "Ab3dEf9hIj2l".repeat(3));
    agent.prompt(&format!(
        "Deploy the zeppelin with {token}, DB_PASS=hunter22 and postgres://app:sesame99@db/x"
    ));
    assert_has(
        &repo.ok("search zeppelin"),
        &["with [masked], DB_PASS=[masked] and postgres://app:[masked]@db/x"],
    );
    let holders = || repo.shell("grep -rl zeppelin .git").stdout;
    assert_eq!(holders().lines().count(), 2);
    for file in holders().lines() {
        assert_eq!(
            repo.dir.join(file).metadata().unwrap().permissions().mode() & 0o777,
            0o600,
            "{file}"
        );
    }
    let later = repo.minute(31 * 24 * 60);
    assert_eq!(later.json("search zeppelin"), json!([]));
    later.ok("journal janitor");
    assert_eq!(holders(), "");

    repo.git(&["config", "padlog.record", "false"]);
    agent.prompt("Moor the zeppelin");
    agent.stop("The zeppelin is moored.");
    assert_eq!(holders(), "");
}

#[test]
fn stories_are_bounded_in_number() {
    let repo = project();
    Silent::start(&repo, "anna").prompt(TASK);
    repo.shell("cd .git/padlog/stories; for n in $(seq 700); do cp -p anna old-$n; done").ok();
    Silent::start(&repo, "bob").prompt(TASK);
    assert_eq!(std::fs::read_dir(repo.dir.join(".git/padlog/stories")).unwrap().count(), 500);
    assert_has(&repo.ok("resume --name bob"), &[TASK]);
}

/// A process called `claude` that runs a hook for each of the `events`, and then stays.
fn client(place: &Sandbox, events: &[Value]) -> Child {
    let program = place.beside("claude");
    place.script(
        &program,
        "while read -r event; do printf %s \"$event\" | padlog hook claude >/dev/null; echo; done",
    );
    let mut command = place.command(program.to_str().unwrap(), &[]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut replies = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    for event in events {
        writeln!(child.stdin.as_ref().unwrap(), "{event}").unwrap();
        replies.next();
    }
    child
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "there the time decides who is live")]
fn a_process_tells_who_is_there() {
    let repo = project().minute(0);
    let place = repo.worktree("cap").session("anna");
    let start = json!({"session_id": "a", "hook_event_name": "SessionStart"});
    let prompt = json!({"session_id": "a", "hook_event_name": "UserPromptSubmit", "prompt": TASK});
    let mut process = client(&place, &[start, prompt]);
    let hours_later = repo.session("bob").minute(300);
    assert_has(&hours_later.fails(5, "takeover anna"), &["is live"]);
    assert_eq!(column(&hours_later.json("status")["sessions"], "asked"), json!([TASK]));

    process.kill().unwrap();
    process.wait().unwrap();
    let heir = Silent(place.session("heir"));
    let brief = heir.hook("SessionStart", json!({}));
    assert_has(&brief, &[&format!("Unfinished in this worktree:\n  anna: asked \"{TASK}\"")]);
    assert_has(&heir.0.ok("takeover anna"), &[TASK]);
    assert_eq!(heir.0.json("resume")["story"]["task"], TASK);
}

#[test]
fn only_what_is_news_is_said() {
    let repo = project();
    repo.ok("fact 'The uploader retries five times' --session bob");
    repo.ok("fact 'ECONNRESET means that the proxy is asleep' --session bob");
    repo.session("bob").shell("padlog pad create Fares --text x; padlog pad use 1").ok();
    let agent = Silent(repo.session("anna"));
    assert_has(
        &agent.hook("SessionStart", json!({})),
        &["Pads that others work from:\n  #1 Fares"],
    );
    agent.0.ok("fact 'Fares are in pence' --path src/fare.rs");
    assert_eq!(agent.run("cat src/fare.rs"), "");
    assert_eq!(agent.prompt("Commit this and run the tests five more times"), "");
    assert_has(
        &agent.run("perl -e 'print \"Error: read ECONNRESET\"; exit 1' | tail -5"),
        &["the proxy is asleep"],
    );
    repo.ok("fact 'Never deploy on a Friday' --pin --session bob");
    assert_has(&agent.run("ls"), &["is pinned now", "Friday"]);
    assert_eq!(agent.run("ls"), "");

    agent.stop("The surcharge is skipped for wheelchair bookings, as the licence forbids it.");
    let other = Silent::start(&repo, "cleo");
    assert_has(
        &other.prompt("why is the surcharge skipped for wheelchair bookings?"),
        &["perhaps related: story of main"],
    );
}

#[test]
fn copilot_is_one_session_whichever_hooks_it_runs() {
    let repo = project().without("PADLOG_SESSION").with("COPILOT_CLI", "1");
    let repo = repo.with("CLAUDE_PROJECT_DIR", &repo.dir);
    let start = json!({"hook_event_name": "SessionStart", "session_id": "c", "timestamp": "2026-03-01T09:00:00Z"}).to_string();
    assert!(
        repo.pipe("hook claude", &start).ok().starts_with("{\"additionalContext\":\"padlog holds")
    );
    let own = repo.with("COPILOT_AGENT_SESSION_ID", "c").json("status");
    assert_eq!(own["sessions"], json!([]));
    assert!(own["session"]["name"].as_str().unwrap().starts_with("copilot-"));
    repo.ok("init --hooks --harness copilot");
    assert_eq!(repo.pipe("hook claude", &start).ok(), "");
}

#[test]
fn each_client_s_own_words_for_a_plan_and_a_run() {
    let tool = |name: &str, input: Value| json!({"tool_name": name, "tool_input": input});
    let run = |response: Value| json!({"tool_name": "bash", "tool_input": {"command": "pytest"}, "tool_response": response});
    let step = |key: &str| json!([{key: "Add the cap", "status": "completed"}]);
    let passed = "tests passed";
    let unknown = "result unknown";
    for (harness, event, payload, expected) in [
        (
            "claude",
            "PostToolUse",
            tool("TodoWrite", json!({"todos": step("content")})),
            "[x] Add the cap",
        ),
        (
            "codex",
            "PostToolUse",
            tool("update_plan", json!({"plan": step("step")})),
            "[x] Add the cap",
        ),
        (
            "gemini",
            "AfterTool",
            tool("write_todos", json!({"todos": step("description")})),
            "[x] Add the cap",
        ),
        (
            "claude",
            "PostCompact",
            json!({"compact_summary": "Half is done"}),
            "Summary: Half is done",
        ),
        ("cursor", "beforeSubmitPrompt", json!({"prompt": TASK}), TASK),
        ("cursor", "afterAgentResponse", json!({"text": "Capped."}), "Last words: Capped."),
        ("claude", "PostToolUse", run(json!({"stdout": ""})), passed),
        ("claude", "PostToolUse", run(json!({"stdout": "", "backgroundTaskId": "b1"})), unknown),
        ("claude", "PostToolUse", run(json!({"stdout": "", "timedOutAfterMs": 9})), unknown),
        ("claude", "PostToolUse", run(json!({"stdout": "", "interrupted": true})), unknown),
        ("codex", "PostToolUse", run(json!("..")), unknown),
        ("codex", "PostToolUse", run(json!("2 passed in 0.01s")), passed),
        (
            "gemini",
            "AfterTool",
            run(json!({"llmContent": "Output: ..\nExit Code: 1"})),
            "tests failed",
        ),
        (
            "gemini",
            "AfterTool",
            run(json!({"llmContent": "Command was automatically cancelled"})),
            unknown,
        ),
        ("opencode", "PostToolUse", run(json!({"output": "..", "exit_code": null})), unknown),
    ] {
        let repo = project();
        for (event, mut payload) in [("SessionStart", json!({})), (event, payload.clone())] {
            payload["hook_event_name"] = json!(event);
            payload["session_id"] = json!("s");
            repo.pipe(&format!("hook {harness}"), payload.to_string()).ok();
        }
        assert!(repo.ok("resume").contains(expected), "{harness} {payload}");
    }
}

#[test]
fn a_story_stays_with_its_work() {
    let repo = project();
    repo.git(&["switch", "-qc", "cap"]);
    let agent = Silent::start(&repo, "anna");
    agent.prompt("Can you tell me how fares work?");
    agent.prompt(TASK);
    agent.run(&set(5, "cap"));
    agent.prompt("Stash that and fix the typo");
    agent.run("git stash -q && git switch -qc typo main");
    agent.run(&set(9, "typo"));
    agent.stop("Fixed.");
    repo.shell("git commit -qam Typo; git switch -qc billing main").ok();
    agent.prompt("Rewrite the billing page");
    let tasks = ["cap", "typo", "billing"].map(|branch| row(&repo, branch)["task"].clone());
    assert_eq!(tasks, [TASK, "Stash that and fix the typo", "Rewrite the billing page"]);
}

#[test]
fn lines_are_credited_to_whoever_edited_them() {
    let repo = project();
    let authors =
        |line: usize| column(&repo.json(&format!("about src/fare.rs:{line}"))["authors"], "by");
    let editor = Silent::start(&repo, "anna");
    editor.run(&set(5, "cap"));
    assert_eq!(authors(5), json!(["anna"]));
    Silent::start(&repo, "bob").run("echo x >>other && git commit -qam Both");
    assert_eq!(authors(5), json!(["anna"]));
    editor.run(&set(6, "floor"));
    repo.shell(&format!("git checkout -q .; {}; git commit -qam Mine", set(20, "mine"))).ok();
    assert_eq!(authors(20), json!([]));
}

#[test]
fn a_finished_sub_agent_and_a_question_that_was_passed_by_need_nobody() {
    let repo = project();
    let agent = Silent::start(&repo, "anna");
    agent.prompt(TASK);
    agent.hook("SubagentStart", json!({"agent_id": "sub"}));
    repo.shell(&set(5, "cap")).ok();
    agent.hook(
        "PostToolUse",
        json!({"agent_id": "sub", "tool_name": "Edit", "tool_input": {"file_path": "src/fare.rs"}}),
    );
    agent.hook("SubagentStop", json!({"agent_id": "sub"}));
    agent.hook("Notification", json!({"notification_type": "idle_prompt"}));
    assert_eq!(row(&repo, "main")["state"], "idle");
    agent.stop("Anything else?");
    agent.hook("SessionEnd", json!({}));
    assert_eq!(row(&repo, "main")["state"], "waiting");
    Silent::start(&repo, "bob").prompt("Add refunds");
    assert_eq!(row(&repo, "main")["state"], "working");
}
