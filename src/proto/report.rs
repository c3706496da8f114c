//! What a watcher says about itself. The library turns it into statuses, errors and logs.

use super::clock::Millis;

/// How far the objects of a watch can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Nothing has arrived yet.
    Connecting,
    /// The first list is arriving.
    Syncing,
    /// The objects are what the cluster held at some moment within the last `stale_after`.
    Live,
    /// The objects may be out of date. The watch goes on trying.
    Stale,
    /// The watch has given up, since the same request would get the same refusal.
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress<'a> {
    pub state: State,
    pub attempt: u32,
    pub retry_at: Option<Millis>,
    pub last_contact: Option<Millis>,
    /// Objects read so far while a list runs; otherwise the size of the cache.
    pub loaded: usize,
    /// Where a watch would resume. Empty while the cache matches no one version.
    pub version: &'a str,
    /// Lists stand in for a watch: see `Settings::poll`.
    pub is_polling: bool,
    /// There are more objects than `Settings::first`.
    pub has_more: bool,
    /// A connection broke, a try failed or the page let go, and it has not recovered yet. A watcher
    /// that is not `Live` without this is only waiting for evidence.
    pub is_reconnecting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The request could not be made, or its connection broke.
    Network,
    /// A list's first byte did not come in time.
    NoAnswer,
    /// Nothing has come for too long.
    Silence,
    /// The API server refused, with a `Status`.
    Api,
    /// Something refused, but not in the API server's words.
    Gateway,
    Redirect,
    /// A success, but with a web page.
    WebPage,
    /// The body ended too soon.
    CutShort,
    Unreadable,
    TooLarge,
    TooDeep,
    /// The collection has more objects than the limit.
    TooMany,
    /// Changes arrive more slowly than the cluster makes them.
    Behind,
    /// The server forgot a list's version before it could be used. The detail is the list's seconds.
    ListExpired,
    /// A list's pages repeat, or stay empty.
    EndlessList,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    pub cause: Cause,
    /// 0 if there was none.
    pub http_status: u16,
    /// The other side's own words, if it had any.
    pub detail: String,
    pub retrying: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Report {
    Fault(Fault),
    /// For the log: what was done or skipped, and the other side's words.
    Note(&'static str, String),
}
