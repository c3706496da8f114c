//! Requests, responses and query strings, as plain data.

use crate::status::{Failure, Result};
use serde_json::Value;
use std::borrow::Cow;

pub const JSON: &str = "application/json";
pub const MERGE_PATCH: &str = "application/merge-patch+json";
const MAX_BODY_BYTES: usize = 3 << 20;

/// A pull stops at the first whole object past this size.
pub const CHUNK_BYTES: usize = 64 << 10;

pub type BodyId = u32;

/// What follows a pull.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Pull again.
    More,
    /// Nothing more until `Server::take_woken` names this body.
    Waiting,
    /// The body is complete, and freed.
    End,
}

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub method: &'a str,
    /// The path and the query.
    pub target: &'a str,
    pub accept: &'a str,
    pub content_type: &'a str,
    pub body: &'a [u8],
}

pub struct Response {
    pub status: u16,
    pub content_type: &'static str,
    /// The `Retry-After` header, in seconds.
    pub retry_after: Option<u32>,
    /// Whether the body is a stream of events, one a line.
    pub is_watch: bool,
    /// To be pulled to its end, or disconnected.
    pub body: BodyId,
}

impl Request<'_> {
    /// The content type without its parameters.
    pub(crate) fn media_type(&self) -> &str {
        self.content_type.split(';').next().unwrap_or("").trim()
    }

    /// The body, which must be a JSON object of the given media type.
    pub(crate) fn json(&self, media_type: &str) -> Result<Value> {
        let given = self.media_type();
        if given != media_type && !(given.is_empty() && media_type == JSON) {
            let message = format!("the in-memory server cannot read {given:?} here; send {media_type}");
            return Err(Failure::new(415, "UnsupportedMediaType", message));
        }
        if self.body.len() > MAX_BODY_BYTES {
            let message = format!("Request entity too large: limit is {MAX_BODY_BYTES}");
            return Err(Failure::new(413, "RequestEntityTooLarge", message));
        }
        match serde_json::from_slice(self.body) {
            Ok(object @ Value::Object(_)) => Ok(object),
            Ok(_) => Err(Failure::bad_request("the body must be a JSON object")),
            Err(error) => Err(Failure::bad_request(format!("the body is not JSON: {error}"))),
        }
    }
}

pub struct Query<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Query<'a> {
    pub fn parse(text: &'a str) -> Self {
        Self(form_urlencoded::parse(text.as_bytes()).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| &**value)
    }

    /// An absent parameter reads as an empty one.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or("")
    }

    /// Anything but `0` and `false` is true, the empty string included.
    pub fn flag(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
    }

    /// An absent parameter reads as 0.
    pub fn integer(&self, name: &str) -> Result<i64> {
        let Some(text) = self.get(name) else {
            return Ok(0);
        };
        text.parse().map_err(|_| Failure::bad_request(format!("{name} must be an integer, not {text:?}")))
    }

    /// `None` where any state will do.
    pub fn resource_version(&self) -> Result<Option<u64>> {
        match self.text("resourceVersion") {
            "" | "0" => Ok(None),
            text => match text.parse() {
                Ok(version) => Ok(Some(version)),
                Err(_) => Err(Failure::bad_request(format!("invalid resource version: {text:?}"))),
            },
        }
    }
}
