//! The HTTP API. A route takes the api's request: from its query for a GET, or from its JSON body.

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{self, MethodRouter};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::api::activity::ActivityRequest;
use crate::api::journal::{ReadJournalRequest, Whose};
use crate::api::pad::{ListRequest, Target};
use crate::api::status::StatusRequest;
use crate::api::{Api, Context};
use crate::error::{Error, Result};
use crate::model::ids::{ItemId, Revision};
use crate::model::pad::StateFilter;
use crate::model::secrets::SecretPolicy;

/// The plain values that routes with no request type of their own take.
#[derive(Deserialize)]
struct Values {
    query: Option<String>,
    state: Option<StateFilter>,
    limit: Option<usize>,
    since: Option<String>,
    pad: Option<ItemId>,
    owner: Option<String>,
    archive: Option<String>,
    #[serde(default)]
    archives: bool,
    run_id: Option<String>,
    area_id: Option<String>,
}

#[derive(Deserialize)]
struct Rename {
    #[serde(flatten)]
    target: Target,
    title: String,
}

#[derive(Deserialize)]
struct Revert {
    #[serde(flatten)]
    target: Target,
    to: Revision,
}

pub fn api(context: Context) -> Router {
    let pads = get(|api, Values { query, state, limit, .. }| {
        let request = ListRequest { state: state.unwrap_or_default(), limit };
        match query.filter(|query| !query.trim().is_empty()) {
            Some(query) => api.find_pads(&query, &request).map(|found| json!(found)),
            None => api.list_pads(&request).map(|pads| json!(pads)),
        }
    });
    let journal = get(|api, Values { owner, archive, limit, .. }| {
        api.read_journal(&ReadJournalRequest {
            whose: owner.map_or(Whose::Mine, Whose::Owner),
            archive,
            limit,
            all: true,
        })
    });
    Router::new()
        .route(
            "/api/status",
            get(|api, Values { .. }| api.status(&StatusRequest { full: true, own_activity: true })),
        )
        .route("/api/sessions", get(|api, Values { .. }| api.known_sessions()))
        .route(
            "/api/activity",
            get(|api, Values { pad, limit, .. }| {
                api.activity(&ActivityRequest { pad, limit, ..Default::default() })
            }),
        )
        .route("/api/facts", get(|api, request| api.facts(&request)))
        .route(
            "/api/journals",
            get(|api, Values { archives, limit, .. }| api.list_journals(archives, limit)),
        )
        .route("/api/journal", journal)
        .route("/api/pads", pads.merge(post(|api, request| api.create_pad(&request))))
        .route("/api/pad", get(|api, request| api.read_pad(&request)))
        .route("/api/pad/history", get(|api, request| api.pad_history(&request)))
        .route("/api/pad/diff", get(|api, request| api.diff_pad(&request)))
        .route("/api/pad/replace", post(|api, request| api.replace_in_pad(&request)))
        .route("/api/pad/move", post(|api, request| api.move_pad(&request)))
        .route(
            "/api/pad/rename",
            post(|api, Rename { target, title }| {
                api.rename_pad(&target, &title, SecretPolicy::default())
            }),
        )
        .route("/api/pad/revert", post(|api, Revert { target, to }| api.revert_pad(&target, &to)))
        .route(
            "/api/audits",
            get(|api, values: Values| api.list_runs(values.limit))
                .merge(post(|api, request| api.init_run_for(&request))),
        )
        .route(
            "/api/audit",
            get(|api, values: Values| api.run_status(values.run_id.as_deref(), false)),
        )
        .route(
            "/api/audit/checklist",
            get(|api, values: Values| api.checklist(values.run_id.as_deref())),
        )
        .route(
            "/api/audit/history",
            get(|api, values: Values| {
                api.run_history(values.run_id.as_deref(), values.since.as_deref(), values.limit)
            }),
        )
        .route(
            "/api/audit/handoffs",
            get(|api, values: Values| api.handoffs(values.run_id.as_deref(), None, values.limit)),
        )
        .route("/api/audit/notes", get(|api, request| api.list_notes(&request)))
        .route(
            "/api/audit/files",
            get(|api, Values { run_id, area_id, limit, .. }| {
                api.area_files(run_id.as_deref(), &area_id.unwrap_or_default(), limit)
            }),
        )
        .route("/api/source", get(|api, request| api.excerpt(&request)))
        .with_state(context)
}

/// The UI polls, so an answer that it already has is a 304.
fn get<R: DeserializeOwned + Send + 'static, T: Serialize + 'static>(
    call: fn(&Api, R) -> Result<T>,
) -> MethodRouter<Context> {
    routing::get(move |State(context), uri: Uri, headers: HeaderMap| async move {
        let request = Query::<R>::try_from_uri(&uri)
            .map(|query| query.0)
            .map_err(|error| bad_request(&error.body_text()));
        let body = run(context, request, call).await?;
        let tag = format!("\"{:x}-{:x}\"", body.len(), crc32fast::hash(body.as_bytes()));
        let is_known = headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == *tag);
        Ok::<_, Response>(if is_known {
            StatusCode::NOT_MODIFIED.into_response()
        } else {
            ([(header::ETAG, tag)], as_json(body)).into_response()
        })
    })
}

fn post<R: DeserializeOwned + Send + 'static, T: Serialize + 'static>(
    call: fn(&Api, R) -> Result<T>,
) -> MethodRouter<Context> {
    routing::post(move |State(context), body: Result<Bytes, BytesRejection>| async move {
        let body =
            body.map_err(|error| failure(error.status(), &bad_request(&error.body_text())))?;
        let request =
            serde_json::from_slice(&body).map_err(|error| bad_request(&error.to_string()));
        run(context, request, call).await.map(as_json)
    })
}

/// Each request opens the store anew, so nothing is held or goes stale in between.
async fn run<R: Send + 'static, T: Serialize + 'static>(
    context: Context,
    request: Result<R>,
    call: fn(&Api, R) -> Result<T>,
) -> Result<String, Response> {
    let work =
        move || call(&Api::open(&context)?, request?).map(|response| json!(response).to_string());
    let outcome = tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())?;
    outcome.map_err(|error| {
        failure(StatusCode::from_u16(error.kind.http_status()).unwrap_or_default(), &error)
    })
}

pub fn failure(status: StatusCode, error: &Error) -> Response {
    (status, as_json(json!({ "error": error }).to_string())).into_response()
}

fn as_json(body: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], body).into_response()
}

fn bad_request(cause: &str) -> Error {
    Error::usage("bad_request", cause, "send what docs/ui.md lists for this route")
}
