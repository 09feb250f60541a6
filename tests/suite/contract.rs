//! What programs may rely on: commands, flags and their aliases, JSON keys and their types, MCP
//! schemas and HTTP routes.
//!
//! Each file in `fixtures/contract` has one promise a line. `UPDATE_CONTRACT=1 cargo test contract`
//! adds new ones, and never takes one out.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::sandbox::{Sandbox, fixture};
use crate::web::Server;

#[track_caller]
fn keep(name: &str, current: BTreeSet<String>) {
    let path = fixture(&format!("contract/{name}.txt"));
    let promised: BTreeSet<_> =
        fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
    let broken: Vec<_> = promised.difference(&current).collect();
    assert!(broken.is_empty(), "these were released, and no longer hold: {broken:#?}");
    if std::env::var_os("UPDATE_CONTRACT").is_some() {
        return fs::write(path, current.iter().flat_map(|line| [line, "\n"]).collect::<String>())
            .unwrap();
    }
    let new: Vec<_> = current.difference(&promised).collect();
    assert!(new.is_empty(), "run `UPDATE_CONTRACT=1 cargo test contract` to promise {new:#?}");
}

/// Calls `visit` with the path and value of everything in `value`. Elements have no number.
fn walk(path: &str, value: &Value, visit: &mut impl FnMut(&str, &Value)) {
    visit(path, value);
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| walk(&format!("{path}.{key}"), field, visit))
        }
        Value::Array(items) => {
            items.iter().for_each(|item| walk(&format!("{path}[]"), item, visit))
        }
        _ => {}
    }
}

#[test]
fn commands_and_flags() {
    let repo = Sandbox::outside();
    let (mut lines, mut pending) = (BTreeSet::new(), vec![String::new()]);
    while let Some(command) = pending.pop() {
        let help = repo.ok(&format!("{command} --help"));
        lines.insert(format!("padlog{command}"));
        for part in help.split("\n\n") {
            let entries = part.lines().skip(1).filter(|line| !line.starts_with("       "));
            let words = entries.map(|line| line.trim_start().split("  ").next().unwrap());
            // The first page has a heading for each group of commands.
            let is_group = command.is_empty()
                && part.split_once(":\n").is_some_and(|(heading, _)| {
                    !["Options", "Global options", "Examples", "Exit codes"].contains(&heading)
                });
            if is_group || part.starts_with("Commands:") {
                pending.extend(
                    words.filter(|word| *word != "help").map(|word| format!("{command} {word}")),
                );
            } else if part.starts_with("Options:")
                || (part.starts_with("Global options:") && command.is_empty())
            {
                let flags = words
                    .flat_map(|words| words.split([' ', ',']))
                    .filter(|word| word.starts_with('-'));
                lines.extend(flags.map(|flag| format!("padlog{command} {flag}")));
            }
        }
    }
    keep("commands", lines);
}

#[test]
fn json_keys_and_exit_codes() {
    let [repo, peer] = Sandbox::clones(["anna", "bob"]).map(|clone| clone.minute(0));
    repo.commit("src/lib.rs", "one\ntwo\n");
    peer.ok("fact theirs");
    peer.ok("sync origin");
    repo.ok("--session bob claim src --reason theirs");
    repo.shell(&format!(
        "cp -R '{}' ../zagens; echo bad >>../zagens/fares/notes.jsonl",
        fixture("zagens")
    ))
    .ok();
    let mut lines = BTreeSet::new();
    for step in include_str!("../../fixtures/contract/story.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
    {
        let Some((name, command)) = step.split_once(": ") else {
            repo.shell(step).ok();
            continue;
        };
        let outcome = repo.run(&format!("--json {command}"));
        lines.insert(format!("{name} exits {}", outcome.code));
        let printed = if outcome.code > 1 { &outcome.stderr } else { &outcome.stdout };
        let value = serde_json::from_str(printed).unwrap_or_else(|_| panic!("{outcome:?}"));
        lines.extend(shape(name, &value));
    }
    keep("json", lines);
}

/// The path and type of everything in the answer `name`.
fn shape(name: &str, answer: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    walk(&format!("{name} $"), answer, &mut |path, value| {
        let kind = match value {
            Value::Null => "",
            Value::Bool(_) => " boolean",
            Value::Number(_) => " number",
            Value::String(code) if path.ends_with("error.code") => &format!(" {code}"),
            Value::String(_) => " string",
            Value::Array(_) => " array",
            Value::Object(_) => " object",
        };
        lines.push(format!("{path}{kind}"));
    });
    lines
}

#[test]
fn http_routes() {
    let repo = Sandbox::with_everything();
    repo.ok("audit checklist write 'a: read'");
    repo.ok("audit handoff t --role review --verdict pass fine");
    let server = Server::start(&repo);
    let mut lines = BTreeSet::new();
    for step in include_str!("../../fixtures/contract/routes.txt").lines().skip(1) {
        let (name, request) = step.split_once(": ").unwrap();
        let (line, body) = request.split_at(request.find(" {").unwrap_or(request.len()));
        let (status, answer) = server.call(line, serde_json::from_str(body).unwrap_or_default());
        lines.insert(format!("{name} answers {status}"));
        lines.extend(shape(name, &answer));
    }
    keep("http", lines);
}

#[test]
fn aliases() {
    let repo = Sandbox::with_everything();
    for (alias, command) in [
        ("scratchpad", "pad"),
        ("pad show", "pad read"),
        ("note", "fact"),
        ("notes", "facts"),
        ("scratch", "journal"),
        ("scratchpads", "ui"),
        ("dashboard", "ui"),
        ("view", "ui"),
    ] {
        assert_eq!(repo.ok(&format!("{alias} --help")), repo.ok(&format!("{command} --help")));
    }
    assert_eq!(repo.json("fact tagged --tags a,b")["tags"], json!(["a", "b"]));
    repo.fails(3, "pad replace 1 --text new --expected-revision 9");
    repo.fails(3, "pad replace 1 --text new --expected 9");
    assert_eq!(
        repo.ok("audit report --partial --format markdown"),
        repo.ok("audit report --partial")
    );
    assert_eq!(repo.session("bob").json("agents ping anna hello")["from"], "bob");
    assert_eq!(repo.json("activity --kind scratchpad"), repo.json("activity --kind pad"));
    assert_eq!(repo.json("activity --kind note"), repo.json("activity --kind fact"));
}

#[test]
fn mcp_schemas() {
    let tools = Client::start(&Sandbox::new()).request("tools/list", json!({}))["tools"].clone();
    let mut lines = BTreeSet::new();
    for tool in tools.as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        // A newly required argument is a break too, so each object's list is one promise.
        walk(name, &tool["inputSchema"], &mut |path, value| match value {
            Value::Object(schema) if schema.get("type") == Some(&json!("object")) => {
                lines.insert(format!(
                    "{path} requires {}",
                    schema.get("required").unwrap_or(&json!([]))
                ));
            }
            Value::Object(_) | Value::Array(_) => {}
            _ if path.ends_with(".description") || path.ends_with(".required[]") => {}
            _ => lines.extend([format!("{path} {value}")]),
        });
    }
    keep("mcp", lines);
}
