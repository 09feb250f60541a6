//! The HTTP API. A route takes its operation's request: from the query of a GET, or from the JSON
//! body of a POST.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{self, MethodRouter};
use serde_json::{Value, json};

use crate::api::Api;
use crate::error::{Error, Voice};
use crate::model::json;
use crate::operations::{self, Answer, Form, Object, Operation};
use crate::workspace::Context;

pub fn api(context: Context) -> Router {
    let mut router = Router::new();
    for operation in operations::all() {
        let Some(route) = &operation.route else { continue };
        let path = format!("/api/{}", route.path);
        let method = if operation.is_read_only { get } else { post };
        router = router.route(&path, method(Arc::new(operation)));
    }
    router.with_state(Context { voice: Voice::Http, ..context })
}

/// The UI polls, so an answer that it already has is a 304.
fn get(operation: Arc<Operation>) -> MethodRouter<Context> {
    routing::get(move |State(context), uri: Uri, headers: HeaderMap| async move {
        let query = Query::try_from_uri(&uri)
            .map_err(|error| refusal(error.status(), &error.body_text()))?;
        let body = run(context, operation, arguments_in(query.0)).await?;
        let tag = format!("\"{:x}-{:x}\"", body.len(), crc32fast::hash(body.as_bytes()));
        let is_known = headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == *tag);
        Ok::<_, Response>(if is_known {
            StatusCode::NOT_MODIFIED.into_response()
        } else {
            ([(header::ETAG, tag)], as_json(body)).into_response()
        })
    })
}

fn post(operation: Arc<Operation>) -> MethodRouter<Context> {
    routing::post(move |State(context), body: Result<Bytes, BytesRejection>| async move {
        let body = body.map_err(|error| refusal(error.status(), &error.body_text()))?;
        let arguments = serde_json::from_slice(&json::well_formed(&body))
            .map_err(|error| refusal(StatusCode::BAD_REQUEST, &error.to_string()))?;
        run(context, operation, arguments).await.map(as_json)
    })
}

/// A key that comes several times is a list.
fn arguments_in(query: Vec<(String, String)>) -> Object {
    let mut arguments = Object::new();
    for (key, value) in query {
        match arguments.entry(key).or_insert(Value::Null) {
            absent @ Value::Null => *absent = json!(value),
            Value::Array(values) => values.push(json!(value)),
            first => *first = json!([first, value]),
        }
    }
    arguments
}

async fn run(
    context: Context,
    operation: Arc<Operation>,
    mut arguments: Object,
) -> Result<String, Response> {
    for flag in operation.route.iter().flat_map(|route| route.flags_on) {
        arguments.entry(*flag).or_insert(Value::Bool(true));
    }
    let work = move || match context_of(context, &mut arguments) {
        Ok(context) => operation.call(&context, arguments, Form::Json),
        Err(error) => Answer::failure(error),
    };
    let answer = tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())?;
    let body = answer.json(Voice::Http).to_string();
    let Err(error) = answer.outcome else { return Ok(body) };
    let status = StatusCode::from_u16(error.code.kind().http_status()).unwrap_or_default();
    Err((status, as_json(body)).into_response())
}

/// Takes `worktree`, which every route accepts, out of the arguments.
fn context_of(mut context: Context, arguments: &mut Object) -> Result<Context, Error> {
    // The worktree that the server was started in may have been removed. The process has left it.
    if !context.directory.exists() {
        context.directory = std::env::current_dir().unwrap_or(context.directory);
    }
    match arguments.shift_remove("worktree") {
        None | Some(Value::Null) => Ok(context),
        Some(Value::String(path)) => Api::open(&context)?.context_in(&path),
        Some(_) => Err(operations::bad_arguments(Voice::Http, "`worktree` must be a path")),
    }
}

pub fn failure(status: StatusCode, error: &Error) -> Response {
    (status, as_json(error.json(Voice::Http).to_string())).into_response()
}

fn refusal(status: StatusCode, cause: &str) -> Response {
    failure(status, &operations::bad_arguments(Voice::Http, cause))
}

fn as_json(body: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], body).into_response()
}
