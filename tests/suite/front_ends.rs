//! The command line, MCP and HTTP give one answer to one request, each with hints in its own terms.

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::sandbox::{Sandbox, assert_has};
use crate::web::Server;

/// A command, the same as a tool and as a route, and the arguments of those two.
const REQUESTS: [(&str, &str, &str, &str); 27] = [
    ("pad list --limit 1", "pad_list", "GET pads", r#"{"limit": 1}"#),
    ("pad find two --state all", "pad_list", "GET pads", r#"{"query": "two", "state": "all"}"#),
    ("pad list --state lost", "pad_list", "GET pads", r#"{"state": "lost"}"#),
    ("pad read 1 --headings", "pad_read", "GET pad", r#"{"id": 1, "headings": true}"#),
    ("pad read 1 --tail 2", "pad_read", "GET pad", r#"{"id": 1, "tail": 2}"#),
    ("pad read 9", "pad_read", "GET pad", r#"{"id": 9}"#),
    ("pad read x", "pad_read", "GET pad", r#"{"id": "x"}"#),
    ("pad read 1 --section None", "pad_read", "GET pad", r#"{"id": 1, "section": "None"}"#),
    ("pad read 1 --at 7", "pad_read", "GET pad", r#"{"id": 1, "at": 7}"#),
    (
        "pad create Third --text new",
        "pad_create",
        "POST pads",
        r#"{"title": "Third", "text": "new"}"#,
    ),
    ("pad create ' '", "pad_create", "POST pads", r#"{"title": " "}"#),
    ("pad replace 2 --text b", "pad_edit", "POST pad/replace", r#"{"id": 2, "text": "b"}"#),
    (
        "pad replace 2 --text '' --revision 1",
        "pad_edit",
        "POST pad/replace",
        r#"{"id": 2, "text": "", "revision": 1}"#,
    ),
    (
        "pad replace 2 --text b --revision 1",
        "pad_edit",
        "POST pad/replace",
        r#"{"id": 2, "text": "b", "revision": 1}"#,
    ),
    (
        "pad replace 2 --text c --revision 1",
        "pad_edit",
        "POST pad/replace",
        r#"{"id": 2, "text": "c", "revision": 1}"#,
    ),
    (
        "pad replace 2 --text c --revision 1 --merge",
        "pad_edit",
        "POST pad/replace",
        r#"{"id": 2, "text": "c", "revision": 1, "merge": true}"#,
    ),
    ("pad history 2 --patch", "pad_history", "GET pad/history", r#"{"id": 2, "patch": true}"#),
    ("pad trash 2", "pad_move", "POST pad/move", r#"{"id": 2, "action": "trash"}"#),
    ("pad archive 2", "pad_move", "POST pad/move", r#"{"id": 2, "action": "archive"}"#),
    ("pad archive 2", "pad_move", "POST pad/move", r#"{"id": 2, "action": "archive"}"#),
    ("facts one --all", "facts", "GET facts", r#"{"query": "one", "all": true}"#),
    ("facts --path ../out", "facts", "GET facts", r#"{"path": "../out"}"#),
    ("journal read --owner anna", "journal_read", "GET journal", r#"{"owner": "anna"}"#),
    ("audit init --run r", "scratchpad_init", "POST audits", r#"{"run_id": "r"}"#),
    ("audit status --run r", "scratchpad_status", "GET audit", r#"{"run_id": "r"}"#),
    (
        "audit list-notes a --run r",
        "scratchpad_list_notes",
        "GET audit/notes",
        r#"{"run_id": "r", "area_id": "a"}"#,
    ),
    (
        "audit files b --run r",
        "audit_files",
        "GET audit/files",
        r#"{"run_id": "r", "area_id": "b"}"#,
    ),
];

/// What must be the same: an error's code, or a result but for what is drawn at random.
fn essence(answer: &Value) -> Value {
    const OWN_TO_A_STORE: [&str; 6] = ["uid", "key", "commit", "parents", "notices", "worktree"];
    match answer {
        _ if let Some(code) = answer["error"]["code"].as_str() => match code {
            "usage" | "bad_arguments" | "bad_request" => json!("a malformed request"),
            code => json!(code),
        },
        _ if answer.get("omitted").is_some() => essence(&answer["items"]),
        Value::Array(items) => items.iter().map(essence).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| !OWN_TO_A_STORE.contains(&key.as_str()));
            kept.map(|(key, value)| (key.clone(), essence(value))).collect()
        }
        other => other.clone(),
    }
}

#[test]
fn the_same_request_gets_the_same_answer() {
    let original = Sandbox::with_everything();
    let [shell, tools, web] = ["shell", "tools", "web"].map(|name| {
        original.shell(&format!("cp -a . ../{name}")).ok();
        original
            .at(original.beside(name))
            .session("human/dashboard")
            .with("PADLOG_NOW", "2099-01-01T00:00:00Z")
    });
    let (mut client, server) = (Client::start(&tools), Server::start(&web));
    for (command, tool, route, arguments) in REQUESTS {
        let arguments: Value = serde_json::from_str(arguments).unwrap();
        let outcome = shell.run(&format!("--json {command}"));
        let printed = if outcome.code == 0 { &outcome.stdout } else { &outcome.stderr };
        let expected = essence(&serde_json::from_str(printed).unwrap());

        let result = &client.try_call(tool, arguments.clone())["structuredContent"];
        assert_eq!(essence(result), expected, "{tool} {arguments}");
        let said = format!("{} {}", result["error"]["hint"], result["notices"]);
        assert!(!said.contains(" --"), "{tool} is told of a flag: {said}");

        let pairs = arguments.as_object().unwrap().iter();
        let query: String =
            pairs.map(|(key, value)| format!("{key}={value}&").replace('"', "")).collect();
        let line = match route.split_once(' ').unwrap() {
            ("GET", path) => format!("GET /api/{path}?{query}"),
            (method, path) => format!("{method} /api/{path}"),
        };
        assert_eq!(essence(&server.call(&line, arguments).1), expected, "{line}");
    }
}

#[test]
fn a_tool_s_hints_name_tools_and_arguments_that_exist() {
    let repo = Sandbox::with_everything();
    repo.pipe("pad create Long", "# A\nline\n".repeat(400)).ok();
    let mut client = Client::start(&repo.session("bob"));
    let token = ["ghp_", "u8Jz3Qk0Zr7Lw2Nc9Vb5", "Xy1Td6Hs4Mf0Ag3E"].concat();
    for (tool, arguments, expected) in [
        ("pad_read", json!({"id": 3}), "`pad_read(id: 3)` and `section: S`"),
        ("pad_list", json!({"limit": 1}), "`limit: 3`"),
        ("check", json!({"paths": ["README.md"]}), "`ping(name: anna, text)`"),
        ("release", json!({"patterns": ["src"]}), "`release()`"),
        ("ping", json!({"name": "anna", "text": token}), "`allow_secret`"),
        ("forget", json!({"id": 7, "reason": "old"}), "`facts(all: true)`"),
        ("audit_next", json!({}), "`audit_use(run_id: r)`"),
        ("audit_report", json!({"run_id": "r"}), "`partial`"),
        ("scratchpad_append", json!({"run_id": "r", "line": {"claim": "x"}}), "`area_id`"),
        (
            "scratchpad_set_area",
            json!({"run_id": "r", "area_id": "a", "status": "deferred"}),
            "status: deferred, reason)",
        ),
    ] {
        let said = client.try_call(tool, arguments)["structuredContent"].to_string();
        assert_has(&said, &[expected]);
        assert!(!said.contains(" --") && !said.contains("`padlog"), "{said}");
    }
}

#[test]
fn a_damaged_pad_is_a_notice_everywhere() {
    let repo = Sandbox::with_everything();
    repo.write(".git/refs/padlog/pads/2", "torn\n");
    let listed = Client::start(&repo).call("pad_list", json!({}));
    let (_, served) = Server::start(&repo).call("GET /api/pads", json!(null));
    assert_eq!(listed["notices"], served["notices"]);
    assert_eq!(served["notices"][0]["kind"], "warning");
    assert_has(served["notices"][0]["text"].as_str().unwrap(), &["cannot read pad 2"]);
}

#[test]
fn a_rename_is_no_conflict_for_a_save_of_the_text_alone() {
    let repo = Sandbox::with_plan();
    let server = Server::start(&repo);
    let save = |text: &str| {
        let request = json!({"id": 1, "text": text, "revision": 1, "text_only": true});
        server.call("POST /api/pad/replace", request).0
    };
    repo.ok("pad rename 1 Renamed");
    assert_eq!([save("mine"), save("mine"), save("other")], [200, 200, 409]);
    assert_eq!(
        (repo.body(1), &repo.json("pad read 1")["title"]),
        ("mine".into(), &json!("Renamed"))
    );
}
