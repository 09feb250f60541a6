//! Lengths of time as people write them.

use std::time::Duration;

use crate::error::{Code, Error, Result};

const LONGEST: Duration = Duration::from_secs(100 * 365 * 86_400);

/// Reads `90s`, `15m`, `2h`, `7d`, `1h30m` or `2 hours`. A bare number is minutes.
pub fn parse(typed: &str) -> Result<Duration> {
    let text = typed.trim().to_ascii_lowercase();
    let is_bare = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let span = if is_bare { format!("{text}m") } else { text }.parse::<jiff::Span>();
    span.and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()))
        .ok()
        .and_then(|signed| Duration::try_from(signed).ok())
        .filter(|duration| !duration.is_zero() && *duration <= LONGEST)
        .ok_or_else(|| {
            Error::new(
                Code::BadDuration,
                format!("\"{typed}\" is not a length of time"),
                "give a positive one such as 90s, 15m, 2h or 7d",
            )
        })
}
