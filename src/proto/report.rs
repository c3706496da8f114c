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
pub struct Progress<'a> {
    pub state: State,
    pub attempt: u32,
    pub retry_at: Option<Millis>,
    pub last_contact: Option<Millis>,
    /// Objects read so far while a list runs; otherwise the size of the cache.
    pub loaded: usize,
    /// Where a watch would resume. Empty while the cache matches no one version.
    pub version: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

/// A special case of a `Cause`, which has a cure of its own. Programs match `Cause` exhaustively, so
/// it can gain no variant: a `Fault` carries a symptom as the start of its `detail`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symptom {
    /// The collection has more objects than the limit.
    TooMany,
    /// Changes arrive more slowly than the cluster makes them.
    Behind,
    /// The server forgot a list's version before it could be used. The detail ends with the list's seconds.
    ListExpired,
    /// A list's pages repeat, or stay empty.
    EndlessList,
}

impl Symptom {
    /// The `cause` and the start of the `detail` of such a fault.
    pub(super) fn parts(self) -> (Cause, &'static str) {
        match self {
            Self::TooMany => (Cause::TooLarge, "too many objects"),
            Self::Behind => (Cause::Silence, "behind"),
            Self::ListExpired => (Cause::Silence, "list expired after "),
            Self::EndlessList => (Cause::Unreadable, "endless list"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: Cause,
    /// 0 if there was none.
    pub http_status: u16,
    /// The other side's own words, if it had any.
    pub detail: String,
    pub retrying: bool,
}

impl Fault {
    /// The symptom, if there is one, and the rest of the detail.
    pub fn symptom(&self) -> Option<(Symptom, &str)> {
        use Symptom::{Behind, EndlessList, ListExpired, TooMany};
        [TooMany, Behind, ListExpired, EndlessList].into_iter().find_map(|symptom| {
            let (cause, start) = symptom.parts();
            self.detail.strip_prefix(start).filter(|_| cause == self.cause).map(|rest| (symptom, rest))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    Fault(Fault),
    /// For the log: what was done or skipped, and the other side's words.
    Note(&'static str, String),
}
