//! The page and its bundle, which are part of the binary. `ui/` holds their sources.

use axum::Router;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

use crate::api::random_id;

const PAGE: &str = include_str!("dist/index.html");

pub fn routes() -> Router {
    let file = |kind: &'static str, content: &'static str| {
        get(move || async move { ([(header::CONTENT_TYPE, kind)], content) })
    };
    Router::new()
        .route("/", get(page))
        .route("/app.js", file("text/javascript; charset=utf-8", include_str!("dist/app.js")))
        .route("/app.css", file("text/css; charset=utf-8", include_str!("dist/app.css")))
        .route(
            "/licenses.txt",
            file("text/plain; charset=utf-8", include_str!("dist/licenses.txt")),
        )
}

async fn page() -> Response {
    // The source editor makes a style element, and only that gets the nonce.
    let Ok(nonce) = random_id() else { return StatusCode::INTERNAL_SERVER_ERROR.into_response() };
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; connect-src 'self'; img-src data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    ([(header::CONTENT_SECURITY_POLICY, policy)], Html(PAGE.replace("{nonce}", &nonce)))
        .into_response()
}
