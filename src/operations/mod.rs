//! The operations that arrive as JSON, over MCP or HTTP. Each is declared once, in `table`, and
//! every call goes through [`Operation::call`].

mod arguments;
#[cfg(test)]
mod reference;
mod report;
mod table;
#[cfg(test)]
mod ui_types;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use self::arguments::Decoder;
pub use self::arguments::{OF_EVERY_TOOL, bad_arguments};
pub use self::table::all;
use crate::api::Api;
use crate::error::{Result, Voice};
use crate::render::{self, Page, Render};
use crate::workspace::{Context, Notice};

pub type Object = Map<String, Value>;
type Run = Box<dyn Fn(&Api, Decoder<'_>, Form) -> Result<Value> + Send + Sync>;

pub struct Operation {
    pub is_read_only: bool,
    pub tool: Option<Tool>,
    pub route: Option<Route>,
    /// Of its request.
    pub schema: Value,
    /// Optional arguments whose empty value means something, and so does not count as absent.
    keeps_empty: &'static [&'static str],
    run: Run,
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
}

pub struct Route {
    /// Below `/api/`. It is a GET if the operation is read-only, and otherwise a POST.
    pub path: &'static str,
    /// Flags that are on unless the request turns them off.
    pub flags_on: &'static [&'static str],
    #[cfg(test)]
    types: ui_types::Types,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Json,
    /// What the command line prints, as a JSON string.
    Text,
}

pub struct Answer {
    pub outcome: Result<Value>,
    /// A warning may explain a failure, so they come either way.
    pub notices: Vec<Notice>,
}

impl Operation {
    /// Opens the store anew, so nothing is held or goes stale between calls.
    pub fn call(&self, context: &Context, arguments: Object, form: Form) -> Answer {
        let api = match Api::open(context) {
            Ok(api) => api,
            Err(error) => return Answer::failure(error),
        };
        // A page that polls is no sign of anyone at work.
        if context.voice == Voice::Tools {
            api.heartbeat();
        }
        let mut notices = Vec::new();
        let decoder =
            Decoder::new(&self.schema, arguments, self.keeps_empty, context.voice, &mut notices);
        let outcome = decoder.and_then(|decoder| (self.run)(&api, decoder, form));
        if context.voice == Voice::Tools {
            api.add_news();
        }
        api.keep_in_step();
        notices.extend(api.take_notices());
        Answer { outcome, notices }
    }
}

impl Answer {
    pub fn failure(error: crate::error::Error) -> Self {
        Self { outcome: Err(error), notices: Vec::new() }
    }

    /// The result or the error as one object, with the notices.
    pub fn json(&self, voice: Voice) -> Value {
        let mut json = match &self.outcome {
            Ok(Value::Array(items)) => json!({ "items": items, "omitted": 0 }),
            // SARIF allows no key of ours.
            Ok(sarif) if sarif.get("$schema").is_some() => return sarif.clone(),
            Ok(result) => result.clone(),
            Err(error) => error.json(voice),
        };
        json["notices"] = json!(self.notices);
        json
    }
}

/// An operation while it is being declared, when its types are still known.
struct Declared<R, T> {
    function: fn(&Api, &R) -> Result<T>,
    text: Option<fn(&T, Page) -> String>,
    is_read_only: bool,
    tool: Option<Tool>,
    route: Option<Route>,
    keeps_empty: &'static [&'static str],
}

fn writes<R, T>(function: fn(&Api, &R) -> Result<T>) -> Declared<R, T> {
    Declared {
        function,
        text: None,
        is_read_only: false,
        tool: None,
        route: None,
        keeps_empty: &[],
    }
}

fn reads<R, T>(function: fn(&Api, &R) -> Result<T>) -> Declared<R, T> {
    Declared { is_read_only: true, ..writes(function) }
}

impl<R: DeserializeOwned + JsonSchema + 'static, T: Serialize + 'static> Declared<R, T> {
    fn tool(self, name: &'static str, description: &'static str) -> Self
    where
        T: Render,
    {
        Self { tool: Some(Tool { name, description }), text: Some(render::text), ..self }
    }

    fn route(self, path: &'static str) -> Self
    where
        T: JsonSchema,
    {
        self.route_with(path, &[])
    }

    fn route_with(self, path: &'static str, flags_on: &'static [&'static str]) -> Self
    where
        T: JsonSchema,
    {
        let route = Route {
            path,
            flags_on,
            #[cfg(test)]
            types: ui_types::Types::of::<R, T>(),
        };
        Self { route: Some(route), ..self }
    }

    fn keeping_empty(self, keeps_empty: &'static [&'static str]) -> Self {
        Self { keeps_empty, ..self }
    }

    fn done(self) -> Operation {
        let Self { function, text, is_read_only, tool, route, keeps_empty } = self;
        let run = move |api: &Api, decoder: Decoder<'_>, form| {
            let response = function(api, &decoder.request()?)?;
            Ok(match text.filter(|_| form == Form::Text) {
                Some(text) => json!(text(&response, Page::new(Voice::Tools, api.now()))),
                None => json!(response),
            })
        };
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<R>().to_value();
        Operation { is_read_only, tool, route, schema, keeps_empty, run: Box::new(run) }
    }
}
