//! The tools as a client lists them. Every agent pays for these in context, so they hold only what
//! tells a model something.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Value, json};

use crate::operations::{Form, OF_EVERY_TOOL, Object, Operation};

/// Arguments for the UI, which an agent has no use for.
const UNLISTED: [&str; 3] = ["own_activity", "text_only", "owner"];

pub fn of(operation: &Operation, form: Form) -> Option<Tool> {
    let tool = operation.tool.as_ref()?;
    let mut schema = slim(&operation.schema, form);
    schema.shift_remove("description");
    let properties = schema.entry("properties").or_insert(json!({}));
    // In the compact form the instructions name these once, which saves a sixth.
    if form == Form::Json {
        for key in OF_EVERY_TOOL {
            properties[key] = json!({ "type": "string" });
        }
    }
    // No tool reaches outside the repository, and each write only adds a revision.
    let hints = match (operation.is_read_only, form) {
        (true, Form::Text) => ToolAnnotations::new().read_only(true),
        (true, Form::Json) => ToolAnnotations::new().read_only(true).open_world(false),
        (false, _) => ToolAnnotations::new().destructive(false).open_world(false),
    };
    Some(Tool::new(tool.name, tool.description, schema).with_annotations(hints))
}

/// In the compact form each value has one type, because some model providers take no more.
fn slim(schema: &Value, form: Form) -> Object {
    let without = |choices: &Value, null: Value| -> Vec<Value> {
        let choices = choices.as_array().map_or(std::slice::from_ref(choices), Vec::as_slice);
        choices.iter().filter(|choice| **choice != null).cloned().collect()
    };
    let mut slimmed = Object::new();
    for (key, value) in schema.as_object().into_iter().flatten() {
        let kept = match key.as_str() {
            // An argument that may be left out need not be nullable too.
            "type" => match &without(value, json!("null"))[..] {
                [only] => only.clone(),
                _ if form == Form::Text => json!("string"),
                several => json!(several),
            },
            "enum" => without(value, Value::Null).into(),
            "items" => slim(value, form).into(),
            "properties" => {
                let all = value.as_object().into_iter().flatten();
                let listed = all.filter(|(name, _)| !UNLISTED.contains(&name.as_str()));
                listed
                    .map(|(name, schema)| (name.clone(), Value::from(slim(schema, form))))
                    .collect()
            }
            "required" => value.clone(),
            "description" if form == Form::Json => value.clone(),
            _ => continue,
        };
        slimmed.insert(key.clone(), kept);
    }
    slimmed
}
