//! Keeps `docs/reference.md` equal to the settings, the operations and their types.

use std::collections::BTreeMap;

use serde_json::Value;

use super::ui_types::routes_schema;

const INTRODUCTION: &str = "# Reference

Generated from the code. To refresh it, run `UPDATE_DOCS=1 cargo test reference`.

[Settings](#settings) · [Tools and routes](#tools-and-routes) · [Types](#types) · [The commands' JSON](#the-commands-json)
";

/// Each key, with the comment above it.
fn settings() -> String {
    let mut page =
        "\n## Settings\n\n| `git config` key | Default | Meaning |\n|---|---|---|\n".to_owned();
    let mut comment = Vec::new();
    for line in include_str!("../checkout/settings.rs").lines() {
        if let Some(words) = line.strip_prefix("/// ") {
            comment.push(words);
        } else if let Some((_, key)) = line.split_once(": &str = ") {
            let text = std::mem::take(&mut comment).join(" ");
            let (meaning, default) = text.split_once(". Default: ").expect(key);
            let key = key.trim_matches(['"', ';']);
            page += &format!("| `{key}` | {} | {meaning} |\n", default.trim_end_matches('.'));
        }
    }
    page
}

fn operations(routes: &Value) -> String {
    let mut page =
        "\n## Tools and routes\n\nRequired arguments are bold. A tool with no route answers with \
        [its command's JSON](#the-commands-json).\n\n\
        | MCP tool | HTTP route | Arguments | Result |\n|---|---|---|---|\n"
            .to_owned();
    for operation in super::all() {
        let tool = operation.tool.map(|tool| format!("`{}`: {}", tool.name, tool.description));
        let method = if operation.is_read_only { "GET" } else { "POST" };
        let (route, result) = operation.route.map_or_else(Default::default, |route| {
            let response = &routes[format!("{method} {}", route.path)]["properties"]["response"];
            (format!("`{method} /api/{}`", route.path), type_of(response))
        });
        let arguments: Vec<_> = keys(&operation.schema)
            .map(|(key, _, is_required)| match is_required {
                true => format!("**`{key}`**"),
                false => format!("`{key}`"),
            })
            .collect();
        let (tool, arguments) = (tool.unwrap_or_default(), arguments.join(", "));
        page += &format!("| {tool} | {route} | {arguments} | {result} |\n");
    }
    page
}

/// Each key of an object with its schema, and whether it is always there.
fn keys(schema: &Value) -> impl Iterator<Item = (&String, &Value, bool)> {
    let required = elements(&schema["required"]);
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.map(|(key, value)| (key, value, required.iter().any(|name| name == key)))
}

fn elements(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn type_of(schema: &Value) -> String {
    if let Some((_, name)) = schema["$ref"].as_str().and_then(|path| path.rsplit_once('/')) {
        return format!("[{name}](#{})", name.to_lowercase());
    }
    if let Some(items) = schema.get("items") {
        return format!("list of {}", type_of(items));
    }
    if let Some(items) = schema["properties"].get("items") {
        return format!("`{{items, omitted}}`, with a {}", type_of(items));
    }
    let alternatives = ["allOf", "anyOf", "oneOf"].iter().flat_map(|key| elements(&schema[key]));
    let words = elements(&schema["enum"]).iter().chain(schema.get("const"));
    let mut choices: Vec<_> = alternatives.map(type_of).collect();
    choices.extend(words.map(|word| format!("`{word}`")));
    if choices.is_empty() {
        let types = elements(&schema["type"]).iter().chain([&schema["type"]]);
        choices.extend(types.filter_map(Value::as_str).map(str::to_owned));
    }
    if choices.is_empty() { "any".to_owned() } else { choices.join(" or ") }
}

fn meaning(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ").replace('|', "\\|")
}

fn types(definitions: &Value) -> String {
    let mut page = "\n## Types\n\nA key marked `?` may be absent.\n".to_owned();
    let sorted: BTreeMap<_, _> = definitions.as_object().unwrap().iter().collect();
    for (name, schema) in sorted.into_iter().filter(|(name, _)| !name.ends_with("Request")) {
        page += &format!("\n### {name}\n\n");
        if keys(schema).next().is_none() {
            page += &format!("{}\n", type_of(schema));
            continue;
        }
        page += "| Key | Type | Meaning |\n|---|---|---|\n";
        for (key, value, is_required) in keys(schema) {
            let mark = if is_required { "" } else { "?" };
            page += &format!("| `{key}`{mark} | {} | {} |\n", type_of(value), meaning(value));
        }
    }
    page
}

/// The keys that the contract promises, nested as they are printed.
#[derive(Default)]
struct Keys<'a>(BTreeMap<&'a str, Keys<'a>>);

impl Keys<'_> {
    fn text(&self) -> String {
        let key_text = |(key, inner): (&&str, &Self)| match inner.0.is_empty() {
            true => (*key).to_owned(),
            false => format!("{key} {{{}}}", inner.text()),
        };
        let is_list = |key: &str| self.0.contains_key(format!("{key}[]").as_str());
        let keys: Vec<_> = self.0.iter().filter(|(key, _)| !is_list(key)).map(key_text).collect();
        keys.join(", ")
    }
}

fn commands() -> String {
    let mut answers = BTreeMap::<_, Keys<'_>>::new();
    for line in include_str!("../../fixtures/contract/json.txt").lines() {
        let Some((command, rest)) = line.split_once(" $") else { continue };
        let command = if rest.starts_with(".error") { "An error" } else { command };
        let path = rest.split(' ').next().unwrap_or_default();
        if path.is_empty() {
            continue;
        }
        let steps = path.split('.').filter(|step| !step.is_empty());
        steps.fold(answers.entry(command).or_default(), |keys, step| {
            keys.0.entry(step).or_default()
        });
    }
    let mut page = "\n## The commands' JSON\n\nThe keys of `--json`. `[]` marks a list.\n\n\
        | Command | Keys |\n|---|---|\n"
        .to_owned();
    for (command, keys) in answers {
        page += &format!("| {command} | `{}` |\n", keys.text());
    }
    page
}

#[test]
fn the_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
    let schema = routes_schema();
    let parts =
        [settings(), operations(&schema["properties"]), types(&schema["definitions"]), commands()];
    let page = format!("{INTRODUCTION}{}", parts.concat());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    let is_current = std::fs::read_to_string(path).is_ok_and(|stored| stored == page);
    assert!(is_current, "run `UPDATE_DOCS=1 cargo test reference`");
}
