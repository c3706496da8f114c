//! Why a watch is not live.

use std::fmt;

/// Why a watch is not live. Its text names the cause and the cure, and is fit to show in a page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What a program can act on.
    pub kind: ErrorKind,
    /// The status of the answer, if there was one.
    pub http_status: Option<u16>,
    pub(super) message: String,
}

/// The sorts of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The connection failed or broke, or the browser blocked a cross-origin request.
    Network,
    /// The server is silent, or the link or the program is too slow to keep up.
    Timeout,
    /// A 401, a redirect to a login page, or headers that could not be had.
    Unauthorized,
    /// A 403.
    Forbidden,
    /// A 404: the kind is not installed, or the URL is wrong.
    NotFound,
    /// The request can never work, as with a bad selector.
    Invalid,
    /// A 429.
    Throttled,
    /// A 5xx.
    Server,
    /// The answer is not what an API server sends.
    Protocol,
    /// An object is too large or too deep, or there are too many.
    Limit,
    /// An object does not deserialize as the watch's type.
    Deserialize,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
