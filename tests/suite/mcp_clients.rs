//! What real clients and models send, and what they can take.

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::sandbox::{Sandbox, assert_has, column};
use crate::web::Server;

#[track_caller]
fn refusal(client: &mut Client, tool: &str, arguments: Value) -> String {
    let result = client.try_call(tool, arguments);
    assert_eq!(result["isError"], true, "{result}");
    result["structuredContent"]["error"]["message"].as_str().unwrap().to_owned()
}

fn text(result: &Value) -> &str {
    assert_eq!((result.get("structuredContent"), result["content"].get(1)), (None, None));
    result["content"][0]["text"].as_str().unwrap()
}

#[test]
fn values_in_strings_are_what_they_spell() {
    let repo = Sandbox::with_plan();
    let mut client = Client::start(&repo);
    for patterns in [
        json!(r#"["src/a.rs"]"#),
        json!("['src/a.rs']"),
        json!([r#"["src/a.rs"]"#, ""]),
        json!("src/a.rs"),
    ] {
        let claimed = client.call("claim", json!({"patterns": patterns}));
        assert_eq!(column(&claimed["claims"], "pattern"), json!(["src/a.rs"]));
    }
    assert_eq!(
        client.call("claim", json!({"patterns": "[id].tsx"}))["claims"][0]["pattern"],
        "[id].tsx"
    );
    assert_eq!(
        client.call("pad_read", json!({"id": "1", "tail": "1", "full": "True"}))["mode"],
        "tail"
    );
    assert_eq!(client.call("pad_append", json!({"id": 1.0, "text": 42}))["revision"], 2);
    assert_eq!(
        client.call("fact", json!({"text": "[\"kept\"]", "pin": "true"}))["body"],
        "[\"kept\"]"
    );
    let areas = json!([{"id": "a", "path": "src"}]).to_string();
    assert_eq!(client.call("scratchpad_init", json!({"areas": areas}))["areas"][0]["id"], "a");
}

#[test]
fn empty_optional_arguments_are_absent_but_for_a_section_to_replace() {
    let repo = Sandbox::with_everything();
    let mut client = Client::start(&repo);
    let filled = json!({"id": 2, "section": "", "tail": 0, "at": "", "headings": false, "full": null, "cwd": ""});
    assert_eq!(client.call("pad_read", filled)["content"], "two");
    let filled =
        json!({"text": "t", "path": "", "tags": "[]", "cite": [""], "update": 0, "pin": ""});
    assert_eq!(client.call("fact", filled)["id"], 2);
    let line = json!({"area_id": "a", "kind": "meta", "claim": "c", "severity": "", "line": 0, "file": ""});
    client.call("scratchpad_append", json!({"run_id": "", "line": line}));

    let erasing = json!({"id": 2, "section": " ", "text": "x", "revision": 1});
    assert_has(&refusal(&mut client, "pad_edit", erasing), &["`section`"]);
    assert_has(&refusal(&mut client, "check", json!({"paths": "[]"})), &["`paths`"]);
    assert_eq!(repo.body(2), "two");
}

#[test]
fn an_error_names_the_argument() {
    let repo = Sandbox::with_plan();
    let mut client = Client::start(&repo);
    for (tool, arguments, name) in [
        ("pad_read", json!({}), "`id` is missing"),
        ("pad_read", json!({"full": true, "id": "seven"}), "`id`"),
        ("pad_read", json!({"id": 1, "tail": "some", "full": true}), "`tail`"),
        ("pad_append", json!({"id": 1, "text": "x", "merge": "maybe"}), "`merge`"),
        ("pad_append", json!({"text": "x", "id": "seven"}), "`id`"),
        ("pad_append", json!({"id": 1, "text": {"a": 1}}), "`text`"),
        ("journal_add", json!({"text": "x", "category": "idea"}), "`category`"),
        ("claim", json!({"patterns": ["a"], "ttl": "soon"}), "`ttl`"),
    ] {
        assert_has(&refusal(&mut client, tool, arguments), &[name]);
    }
}

#[test]
fn a_key_that_is_nearly_real_is_refused_and_another_is_a_notice() {
    let repo = Sandbox::with_everything();
    let (mut client, server) = (Client::start(&repo), Server::start(&repo));
    for key in [
        "sectoin",
        "Section",
        "sections",
        "section_name",
        "sectionName",
        "allowEmpty",
        "heading",
        "sec",
    ] {
        let request = json!({"id": 2, "text": "x", "revision": 1, key: "A"});
        assert_has(&refusal(&mut client, "pad_edit", request.clone()), &[key]);
        assert_eq!(server.call("POST /api/pad/replace", request).0, 400);
    }
    for (tool, request, name) in [
        ("pad_edit", json!({"id": 2, "text": "x", "revision": 1, "section": []}), "`section`"),
        ("pad_create", json!({"title": "T", "content": "x"}), "`text`"),
        ("release", json!({"paths": ["a"]}), "`patterns`"),
    ] {
        assert_has(&refusal(&mut client, tool, request), &[name]);
    }
    assert_eq!(repo.body(2), "two");
    assert_eq!(
        client.call("pad_read", json!({"id": 2, "wait_for_previous": true}))["notices"],
        json!([])
    );
    assert_has(
        &client.call("pad_read", json!({"id": 2, "colour": "red"}))["notices"].to_string(),
        &["colour"],
    );
    assert_has(
        &server.call("GET /api/pad?id=2&colour=red", json!(null)).1["notices"].to_string(),
        &["colour"],
    );
}

#[test]
fn calls_take_effect_in_the_order_sent() {
    let repo = Sandbox::new();
    let mut client = Client::start(&repo);
    client.send(0, "tools/call", json!({"name": "pad_create", "arguments": {"title": "Log"}}));
    for n in 1..=100 {
        client.send(
            n,
            "tools/call",
            json!({"name": "pad_append", "arguments": {"id": 1, "text": n}}),
        );
    }
    (0..=100).for_each(|_| assert_eq!(client.receive()["isError"], false));
    assert_eq!(repo.body(1), (1..=100).map(|n| format!("{n}\n")).collect::<String>());
}

#[test]
fn compact_results_are_the_command_line_s_text_within_a_bound() {
    let repo = Sandbox::with_everything().with("PADLOG_NOW", jiff::Timestamp::now().to_string());
    let mut client = Client::compact(&repo);
    assert_eq!(text(&client.try_call("status", json!({}))), repo.ok("status"));
    assert_has(
        text(&client.try_call("pad_list", json!({"limit": 1}))),
        &["Second", "\nhint: 1 pad left out"],
    );
    let missing = client.try_call("pad_read", json!({"id": 9}));
    assert_eq!(
        text(&missing),
        "error: there is no pad 9\nhint: see the pads with `pad_list(state: all)`\n"
    );
    assert_eq!(missing["isError"], true);

    repo.pipe("pad create Large", "日本語\n".repeat(50_000)).ok();
    let large = client.try_call("pad_read", json!({"id": 3, "full": true, "colour": "red"}));
    assert!(text(&large).len() <= 25_000);
    assert_has(text(&large), &["more than a result can hold", "warning: the argument `colour`"]);
}

#[test]
fn compact_definitions_are_small_and_plain() {
    fn check(schema: &Value) {
        for (key, value) in schema.as_object().unwrap() {
            match key.as_str() {
                "type" => assert!(value.is_string(), "{value}"),
                "items" => check(value),
                "properties" => value.as_object().unwrap().values().for_each(check),
                "enum" | "required" => {
                    assert!(value.as_array().unwrap().iter().all(Value::is_string))
                }
                _ => panic!("{key} is not in every provider's subset"),
            }
        }
        assert!(schema["type"].is_string(), "{schema}");
    }
    let repo = Sandbox::new();
    let [plain, compact] = [Client::start(&repo), Client::compact(&repo)]
        .map(|mut client| client.request("tools/list", json!({}))["tools"].clone());
    assert_eq!(column(&compact, "name"), column(&plain, "name"));
    assert!(compact.to_string().len() < 14_000, "{}", compact.to_string().len());
    compact.as_array().unwrap().iter().for_each(|tool| check(&tool["inputSchema"]));
}
