//! The rows for a busy repository: 2,000 files, 100 pads, 1,000 cited facts, a run of 1,000 notes,
//! and 20 sessions with claims.

use serde_json::json;

use crate::table::Table;
use crate::workspace::{CAT_FILE, SQLITE, Workspace, document, source};

pub fn busy(repo: Workspace) -> Workspace {
    repo.git(&["config", "padlog.sessionTtl", "2h"]);
    repo.add_pads(1..=100);
    repo.add_sources();
    for n in 0..1_000 {
        repo.add_cited_fact(n, if n % 100 == 0 { &["--pin"] } else { &["--tag", "retry"] });
    }
    repo.padlog(&["audit", "init", "--area", "all=src"]);
    let note = |n: usize| {
        let claim = format!("The wait of call {n} has no upper bound");
        format!(
            "{}\n",
            serde_json::json!({"kind": "finding", "severity": "MEDIUM", "file": source(n), "line": 7, "claim": claim})
        )
    };
    repo.write("notes.jsonl", &(0..1_000).map(note).collect::<String>());
    repo.padlog(&["audit", "append", "--from", "notes.jsonl"]);
    for n in 0..20 {
        let session = if n == 0 { "bench".to_owned() } else { format!("agent-{n}") };
        let work =
            |arguments: &[&str]| repo.padlog(&[&["--session", &session], arguments].concat());
        work(&["task", "rework the retry loop"]);
        work(&["pad", "use", &(n + 1).to_string()]);
        work(&["claim", &format!("src/m{n}/**/*.rs"), "--reason", "retry loop", "--ttl", "2h"]);
        for (index, line) in
            document(n).lines().filter(|line| line.starts_with('-')).take(30).enumerate()
        {
            work(&["journal", "add", if index == 0 { "plan" } else { "note" }, line]);
        }
    }
    repo
}

pub fn everyday(table: &Table) {
    let repo = busy(Workspace::new());
    for storage in ["loose", "after gc"] {
        for (work, line, target) in [
            ("`journal read`", "journal read", 1.7),
            ("`check`", "check src/m50/f50.rs", 3.0),
            (
                "`search`, 3,000 items",
                "search why does module 50 give the error to its caller",
                4.0,
            ),
            ("`about`", "about src/m50/f50.rs", 4.0),
            ("`status`", "status", 5.0),
            ("`resume`", "resume", 4.0),
            ("`resume` with no past", "resume --session newcomer", 4.0),
        ] {
            table.compare(
                (&format!("{work}, {storage}"), repo.job(line)),
                (CAT_FILE, repo.cat_file()),
                target,
            );
        }
        let tool = |name: &str| json!({"tool_name": name, "tool_input": {"file_path": source(50), "command": "make"}});
        for (work, event, payload) in [
            ("A read hook", "PostToolUse", tool("Read")),
            ("An edit hook", "PostToolUse", tool("Edit")),
            (
                "A prompt hook",
                "UserPromptSubmit",
                json!({"prompt": "rename the flag and update the changelog"}),
            ),
        ] {
            table.compare(
                (&format!("{work}, {storage}"), repo.hook(event, payload)),
                (CAT_FILE, repo.cat_file()),
                3.0,
            );
        }
        table.compare(
            (
                &format!("A hook after a shell command, {storage}"),
                repo.hook("PostToolUse", tool("Bash")),
            ),
            ("`git status`", Box::new(|_| repo.command("git", &["status", "--porcelain"]))),
            2.0,
        );
        for (work, line) in [
            ("`journal add`", "journal add note line-{} --session agent-1".to_owned()),
            // A fact is not recorded twice, so each round needs its own.
            ("`fact`", format!("fact {storage} line-{{}} --session agent-1")),
        ] {
            table.compare(
                (&format!("{work}, {storage}"), repo.job(&line)),
                (SQLITE, repo.sqlite_insert()),
                1.5,
            );
        }
        repo.git(&["gc", "-q"]);
    }
}

pub fn at_scale(table: &Table) {
    let [few, many] = [10, 10_000].map(|count| {
        let repo = Workspace::new();
        repo.add_facts(count);
        repo
    });
    let add = "fact line-{}";
    table.compare(("`fact` at 10,000 facts", many.job(add)), ("at 10 facts", few.job(add)), 1.5);

    let repo = Workspace::new();
    repo.add_pads(1..=1);
    let globs: Vec<_> = (0..500).map(|n| format!("**/module{n}/*.{{rs,md}}")).collect();
    let globs: Vec<_> = globs.iter().map(String::as_str).collect();
    repo.padlog(&[&["--session", "other", "claim"], &globs[..]].concat());
    (0..1_000).for_each(|n| repo.write(&format!("src/part{}/file{n}.rs", n % 20), ""));
    repo.git(&["add", "src"]);
    let work = "`preflight`, 1,000 files and 500 glob claims";
    table.compare((work, repo.job("preflight")), (CAT_FILE, repo.cat_file()), 90.0);
}
