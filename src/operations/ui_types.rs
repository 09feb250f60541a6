//! Keeps `web/ui/routes.schema.json` current, from which `npm run types` makes the UI's types.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

/// A route's two sides. Only this test needs a response's schema, so the program is built without.
pub struct Types {
    request: fn(&mut SchemaGenerator) -> Schema,
    response: fn(&mut SchemaGenerator) -> Schema,
}

impl Types {
    pub fn of<R: JsonSchema, T: JsonSchema>() -> Self {
        Self {
            request: SchemaGenerator::subschema_for::<R>,
            response: SchemaGenerator::subschema_for::<T>,
        }
    }
}

pub fn routes_schema() -> Value {
    let mut requests = SchemaSettings::draft07().into_generator();
    let mut responses = SchemaSettings::draft07().for_serialize().into_generator();
    let mut routes = Map::new();
    for operation in super::all() {
        let Some(route) = operation.route else { continue };
        let method = if operation.is_read_only { "GET" } else { "POST" };
        let Types { request, response } = route.types;
        let sides =
            json!({ "request": request(&mut requests), "response": response(&mut responses) });
        routes.insert(format!("{method} {}", route.path), object_of(sides));
    }
    routes.insert("notice".into(), responses.subschema_for::<crate::workspace::Notice>().into());
    let mut definitions = requests.take_definitions(true);
    definitions.extend(responses.take_definitions(true));
    let mut schema = object_of(routes.into());
    schema["title"] = json!("Routes");
    schema["definitions"] = definitions.into();
    schema
}

fn object_of(properties: Value) -> Value {
    let keys: Vec<_> = properties.as_object().unwrap().keys().cloned().collect();
    json!({ "type": "object", "required": keys, "properties": properties })
}

#[test]
fn the_ui_s_types_are_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/web/ui/routes.schema.json");
    let current = format!("{:#}\n", routes_schema());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &current).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == current;
    assert!(is_current, "run `UPDATE_DOCS=1 cargo test types`, then `npm run types` in src/web/ui");
}
