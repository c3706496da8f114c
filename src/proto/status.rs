//! The `Status` object, in which the API server explains a refusal.

use super::clock::Millis;
use super::json;

#[derive(Debug, PartialEq, Eq)]
pub struct Status {
    pub code: u16,
    pub message: String,
    pub retry_after: Option<Millis>,
}

impl Status {
    /// An ERROR event's object. One without a code counts as the server's own failure.
    pub(super) fn read(body: &[u8]) -> Self {
        let code = json::find_count(body, &["code"]).and_then(|code| u16::try_from(code).ok());
        let seconds = json::find_count(body, &["details", "retryAfterSeconds"]);
        Self {
            code: code.unwrap_or(500),
            message: json::find_text(body, &["message"]),
            retry_after: seconds.map(|seconds| seconds.saturating_mul(1000)),
        }
    }

    /// The body of an HTTP error, if the API server wrote it rather than a proxy.
    pub(super) fn from_reply(body: &[u8]) -> Option<Self> {
        (json::find_text(body, &["kind"]) == "Status").then(|| Self::read(body))
    }
}
