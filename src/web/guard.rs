//! Who may talk to the server: this origin, and for the API, the holder of the capability.

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::Response;

use super::routes::failure;
use crate::error::{Code, Error};
use crate::model::digest::sha256;

/// A full pad in which every byte needs a JSON escape.
const LARGEST_REQUEST: usize = 6_100_000;

const HEADERS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

#[derive(Clone)]
pub struct Guard {
    pub port: u16,
    pub capability: String,
}

impl Guard {
    pub fn protect(self, routes: Router) -> Router {
        routes
            .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
            .layer(middleware::from_fn_with_state(self, check))
    }

    fn refusal(&self, request: &Request) -> Option<Response> {
        let value = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or("?"));
        // The Host check stops a foreign name that was made to resolve to this machine.
        let is_ours = |host: &str| {
            ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port))
        };
        let is_foreign_origin = value(header::ORIGIN)
            .is_some_and(|origin| !origin.strip_prefix("http://").is_some_and(is_ours));
        let hint = "open the URL that `padlog ui` prints";
        if is_foreign_origin || !value(header::HOST).is_some_and(is_ours) {
            return Some(failure(
                StatusCode::FORBIDDEN,
                &Error::new(Code::Forbidden, "this server answers only its own origin", hint),
            ));
        }
        // Comparing digests keeps the time taken from telling how much of a guess was right.
        let token = value(header::AUTHORIZATION)
            .and_then(|value| value.strip_prefix("Bearer "))
            .unwrap_or_default();
        let is_locked_out = request.uri().path().starts_with("/api")
            && sha256(token.as_bytes()) != sha256(self.capability.as_bytes());
        is_locked_out.then(|| {
            failure(
                StatusCode::UNAUTHORIZED,
                &Error::new(Code::Unauthorized, "this request lacks the launch capability", hint),
            )
        })
    }
}

async fn check(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(refusal) => refusal,
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    headers
        .entry(header::CONTENT_SECURITY_POLICY)
        .or_insert(HeaderValue::from_static("default-src 'none'; frame-ancestors 'none'"));
    response
}
