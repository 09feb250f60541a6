//! One tool: its schema, derived from the type of its request, and the call behind it.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::api::Api;
use crate::error::{Error, Result};

type Object = Map<String, Value>;
type Handler = Box<dyn Fn(&Api, Object) -> Result<Value> + Send + Sync>;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub is_read_only: bool,
    pub schema: Object,
    handler: Handler,
}

impl Tool {
    pub fn writing<R, T>(
        name: &'static str,
        description: &'static str,
        call: fn(&Api, R) -> Result<T>,
    ) -> Self
    where
        R: DeserializeOwned + JsonSchema + 'static,
        T: Serialize + 'static,
    {
        let handler = move |api: &Api, arguments| {
            let request = serde_json::from_value(Value::Object(arguments))
                .map_err(|error| bad_arguments(&error.to_string()))?;
            call(api, request).map(|response| json!(response))
        };
        Self {
            name,
            description,
            is_read_only: false,
            schema: schema::<R>(),
            handler: Box::new(handler),
        }
    }

    pub fn reading<R, T>(
        name: &'static str,
        description: &'static str,
        call: fn(&Api, R) -> Result<T>,
    ) -> Self
    where
        R: DeserializeOwned + JsonSchema + 'static,
        T: Serialize + 'static,
    {
        Self { is_read_only: true, ..Self::writing(name, description, call) }
    }

    /// An argument that the tool does not know is refused: it may be a misspelt `revision`.
    pub fn call(&self, api: &Api, mut arguments: Object) -> Result<Value> {
        arguments.retain(|_, value| !value.is_null());
        let properties = self.schema.get("properties").and_then(Value::as_object);
        let names: Vec<_> =
            properties.into_iter().flat_map(Map::keys).map(String::as_str).collect();
        if let Some(unknown) = arguments.keys().find(|key| !names.contains(&key.as_str())) {
            return Err(bad_arguments(&format!(
                "{} takes no `{unknown}`, only {}",
                self.name,
                names.join(", ")
            )));
        }
        (self.handler)(api, arguments)
    }
}

pub fn bad_arguments(cause: &str) -> Error {
    Error::usage("bad_arguments", cause, "call the tool again with arguments that fit its schema")
}

fn schema<R: JsonSchema>() -> Object {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<R>().to_value();
    slim(&mut schema);
    for key in ["session", "cwd"] {
        schema["properties"][key] = json!({ "type": "string" });
    }
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.shift_remove("description");
    schema
}

/// Drops what tells a model nothing, since every agent pays for the schemas in context.
fn slim(schema: &mut Value) {
    let Some(object) = schema.as_object_mut() else { return };
    object.retain(|key, _| {
        ["type", "enum", "properties", "required", "items", "description"].contains(&key.as_str())
    });
    // An argument that may be left out need not be nullable too.
    for (key, null) in [("type", json!("null")), ("enum", Value::Null)] {
        if let Some(Value::Array(choices)) = object.get_mut(key) {
            choices.retain(|choice| *choice != null);
        }
    }
    if let Some([only]) = object.get("type").and_then(Value::as_array).cloned().as_deref() {
        object["type"] = only.clone();
    }
    object.get_mut("items").into_iter().for_each(slim);
    object
        .get_mut("properties")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(Map::values_mut)
        .for_each(slim);
}
