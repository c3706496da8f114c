//! Refusals, and the `Status` object in which the API server explains one.

use super::clock::Millis;
use super::json;
use super::report::Cause;
use super::request::Response;

const MAX_QUOTE_BYTES: usize = 200;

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
}

/// Who refused a request, and in what words.
pub(super) struct Refusal {
    pub cause: Cause,
    pub status: Status,
}

impl Refusal {
    pub fn without_body(cause: Cause, code: u16) -> Self {
        Self { cause, status: Status { code, message: String::new(), retry_after: None } }
    }

    /// An HTTP error, with as much of its body as came.
    pub fn read(response: &Response, body: &[u8]) -> Self {
        let status = (json::find_text(body, &["kind"]) == "Status").then(|| Status::read(body));
        let retry_after = response.retry_after.max(status.as_ref().and_then(|status| status.retry_after));
        let (cause, message) = match status {
            Some(status) => (Cause::Api, status.message),
            None if response.html => (Cause::Gateway, String::new()),
            // A removed group gets Go's stock "404 page not found", which gateways send as well.
            None if response.audited && response.status == 404 => (Cause::Api, String::new()),
            None => (Cause::Gateway, quote(body)),
        };
        Self { cause, status: Status { code: response.status, message, retry_after } }
    }
}

/// The start of a proxy's plain-text reply. A web page says nothing worth quoting.
fn quote(body: &[u8]) -> String {
    let body = body.trim_ascii();
    if body.starts_with(b"<") {
        return String::new();
    }
    let line = &body[..json::simd::position(body, 0, b'\n').min(MAX_QUOTE_BYTES)];
    line.utf8_chunks().next().map_or("", |chunk| chunk.valid()).into()
}
