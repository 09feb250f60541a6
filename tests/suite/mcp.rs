//! The MCP server on the wire. `tests/node` drives it with the official client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox, column, in_parallel};

/// A client of the protocol revision that has no `initialize`.
pub struct Client(Child, BufReader<ChildStdout>);

impl Client {
    pub fn start(repo: &Sandbox) -> Self {
        Self::start_with(repo, &["mcp"])
    }

    pub fn compact(repo: &Sandbox) -> Self {
        Self::start_with(repo, &["mcp", "--compact"])
    }

    fn start_with(repo: &Sandbox, arguments: &[&str]) -> Self {
        let mut child = repo.command(BINARY, arguments).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        Self(child, stdout)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(1, method, params);
        self.receive()
    }

    pub fn send(&mut self, id: usize, method: &str, mut params: Value) {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        writeln!(
            self.0.stdin.as_mut().unwrap(),
            "{}",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        )
        .unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].clone()
    }

    /// The whole result, whether or not it is an error.
    pub fn try_call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": name, "arguments": arguments}))
    }

    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.try_call(name, arguments);
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].clone()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        assert!(self.0.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn the_definitions_are_small_and_the_read_only_ones_write_nothing() {
    let repo = Sandbox::with_plan();
    repo.ok("audit init");
    repo.ok("fact one");
    let mut client = Client::start(&repo);
    let tools = client.request("tools/list", json!({}))["tools"].clone();
    assert!(tools.to_string().len() < 19_000, "{}", tools.to_string().len());
    let refs = repo.git(&["for-each-ref"]);
    let samples = json!({"id": 1, "query": "plan", "paths": ["src"], "area_id": "workspace", "partial": true});
    for tool in
        tools.as_array().unwrap().iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true)
    {
        let mut arguments = samples.as_object().unwrap().clone();
        arguments.retain(|key, _| tool["inputSchema"]["properties"].get(key).is_some());
        client.call(tool["name"].as_str().unwrap(), arguments.into());
    }
    assert_eq!(repo.git(&["for-each-ref"]), refs);
}

#[test]
fn two_servers_and_the_command_line_lose_nothing() {
    let repo = Sandbox::new();
    repo.ok("pad create Log");
    in_parallel(3, |writer| {
        let mut client = (writer > 0).then(|| Client::start(&repo));
        for text in (0..40).map(|n| (writer * 40 + n).to_string()) {
            match &mut client {
                Some(client) => drop(client.call("pad_append", json!({"id": 1, "text": text}))),
                None => drop(repo.ok(&format!("pad append 1 --text {text}"))),
            }
        }
    });
    let mut lines: Vec<usize> = repo.body(1).lines().map(|line| line.parse().unwrap()).collect();
    lines.sort_unstable();
    assert_eq!(lines, (0..120).collect::<Vec<_>>());
}

#[test]
fn identity_is_resolved_on_each_call() {
    let repo = Sandbox::new().without("PADLOG_SESSION");
    let shell_name =
        |variable: &str, id: &str| repo.with(variable, id).json("status")["name"].clone();
    let mut client = Client::start(&repo.with("CLAUDE_CODE_SESSION_ID", "old"));
    assert_eq!(
        client.call("status", json!({}))["name"],
        shell_name("CLAUDE_CODE_SESSION_ID", "old")
    );
    repo.pipe(
        "hook claude",
        r#"{"hook_event_name": "SessionStart", "source": "clear", "session_id": "new"}"#,
    )
    .ok();
    assert_eq!(
        client.call("status", json!({}))["name"],
        shell_name("CLAUDE_CODE_SESSION_ID", "new")
    );

    let mut name = |arguments| {
        client.request(
            "tools/call",
            json!({"name": "status", "arguments": arguments, "_meta": {"threadId": "t"}}),
        )["structuredContent"]["name"]
            .clone()
    };
    assert_eq!(name(json!({})), shell_name("CODEX_THREAD_ID", "t"));
    assert_eq!(name(json!({"session": "Mira"})), "Mira");
}

#[test]
fn cwd_picks_the_worktree() {
    let repo = Sandbox::new();
    let other = repo.worktree("other");
    other.write("src/a.rs", "");
    let mut client = Client::start(&repo.at(".."));
    let claimed = client.call("claim", json!({"patterns": ["a.rs"], "cwd": "other/src"}));
    assert_eq!(
        (column(&claimed["claims"], "pattern"), column(&claimed["claims"], "worktree")),
        (json!(["src/a.rs"]), json!([other.dir]))
    );
    assert_eq!(
        client.request("tools/call", json!({"name": "status"}))["structuredContent"]["error"]["code"],
        "no_repository"
    );
}

#[test]
fn every_request_is_answered_even_one_that_cannot_be_parsed() {
    let repo = Sandbox::new();
    let call = |id: u32, arguments: &str| {
        format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"fact","arguments":{arguments}}}}}"#
        )
    };
    let lines = [
        r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}"#.to_owned(),
        call(1, r#"{"text":"cut \ud83d"}"#),
        call(2, r#"{"text":1e999}"#),
        call(3, &format!(r#"{{"text":{}{}}}"#, "[".repeat(500), "]".repeat(500))),
    ];
    let mut server = repo.follow(&["mcp"]);
    for (id, line) in lines.iter().enumerate() {
        writeln!(server.child.stdin.as_mut().unwrap(), "{line}").unwrap();
        let answer: Value = serde_json::from_str(&server.line()).unwrap();
        assert_eq!((&answer["id"], answer["error"].is_object()), (&json!(id), id > 1), "{answer}");
    }
    assert_eq!(repo.json("facts")[0]["body"], "cut \u{fffd}");
}
