//! Refusals, in the shape of the API's `Status` object.

use crate::kind::Kind;
use serde_json::{Value, json};
use std::fmt;

/// Why the server refused something.
#[derive(Debug)]
pub struct Failure {
    /// The HTTP status.
    pub code: u16,
    pub message: String,
    reason: &'static str,
    details: Value,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub(crate) fn new(code: u16, reason: &'static str, message: impl Into<String>) -> Self {
        Self { code, reason, message: message.into(), details: Value::Null }
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(400, "BadRequest", message)
    }

    pub(crate) fn no_route() -> Self {
        Self::new(404, "NotFound", "the server could not find the requested resource")
    }

    pub(crate) fn wrong_method() -> Self {
        Self::new(405, "MethodNotAllowed", "the server does not allow this method on the requested resource")
    }

    pub(crate) fn unwatchable(kind: &Kind) -> Self {
        let message = format!("watch is not supported on resources of kind {:?}", kind.resource);
        Self::new(405, "MethodNotAllowed", message)
    }

    pub(crate) fn expired(asked: u64, oldest: u64) -> Self {
        Self::new(410, "Expired", format!("too old resource version: {asked} ({oldest})"))
    }

    pub(crate) fn invalid(kind: &str, name: &str, problem: impl fmt::Display) -> Self {
        let causes = json!([{ "reason": "FieldValueInvalid", "message": problem.to_string() }]);
        Self {
            details: json!({ "name": name, "kind": kind, "causes": causes }),
            ..Self::new(422, "Invalid", format!("{kind} {name:?} is invalid: {problem}"))
        }
    }

    pub(crate) fn invalid_options(problem: &str) -> Self {
        Self::invalid("ListOptions.meta.k8s.io", "", problem)
    }

    pub(crate) fn too_large_version(asked: u64, current: u64) -> Self {
        let causes =
            json!([{ "reason": "ResourceVersionTooLarge", "message": "Too large resource version" }]);
        let message = format!("Timeout: Too large resource version: {asked}, current: {current}");
        Self {
            details: json!({ "causes": causes, "retryAfterSeconds": 1 }),
            ..Self::new(504, "Timeout", message)
        }
    }

    pub(crate) fn not_found(kind: &Kind, name: &str) -> Self {
        Self::new(404, "NotFound", format!("{} {name:?} not found", kind.resource)).about(kind, name)
    }

    pub(crate) fn already_exists(kind: &Kind, name: &str) -> Self {
        Self::new(409, "AlreadyExists", format!("{} {name:?} already exists", kind.resource))
            .about(kind, name)
    }

    pub(crate) fn conflict(kind: &Kind, name: &str, field: &str) -> Self {
        let message = format!(
            "Operation cannot be fulfilled on {} {name:?}: its {field} has changed; read it again and retry",
            kind.resource
        );
        Self::new(409, "Conflict", message).about(kind, name)
    }

    fn about(self, kind: &Kind, name: &str) -> Self {
        let mut details = json!({ "name": name, "kind": kind.plural });
        if !kind.group.is_empty() {
            details["group"] = kind.group.as_str().into();
        }
        Self { details, ..self }
    }

    pub(crate) fn retry_after(&self) -> Option<u32> {
        self.details["retryAfterSeconds"].as_u64().map(|seconds| seconds as u32)
    }

    pub(crate) fn to_json(&self) -> String {
        let details =
            if self.details.is_null() { String::new() } else { format!(r#""details":{},"#, self.details) };
        format!(
            r#"{{"kind":"Status","apiVersion":"v1","metadata":{{}},"status":"Failure","message":{},"reason":"{}",{details}"code":{}}}"#,
            Value::from(self.message.as_str()),
            self.reason,
            self.code
        )
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
