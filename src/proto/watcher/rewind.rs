//! Owns one invariant: a custom kind's next watch starts from before any change to its CRD that the
//! last watch may have outlived.
//!
//! A CRD's defaults, pruning and columns apply as objects are read, so a change to it alters objects
//! under their old versions. The server then builds a new watch cache, which answers every earlier
//! version with 410, and that leads to a list. But the old cache's watches run on for about a
//! second. An event in that second takes the version past the change, and no 410 would come.

use crate::proto::clock::Millis;

/// How long a watch is taken to outlive a change to its CRD, unless the server ends it early.
const OUTLIVES: Millis = 3000;

/// The versions that the cache had at some moments of the open watch.
#[derive(Default)]
pub struct Rewind {
    /// Where the next watch starts, if not at the cache's version.
    from: Option<String>,
    at_start: String,
    /// A version from at least `OUTLIVES` before the last advance.
    earlier: String,
    /// The next `earlier`, and when the cache left it.
    candidate: (String, Millis),
    last_advance: Option<Millis>,
}

impl Rewind {
    pub fn from(&self) -> Option<&str> {
        self.from.as_deref()
    }

    /// The server has accepted the version that the watch started from.
    pub fn accepted(&mut self) {
        self.from = None;
    }

    /// The cache is about to leave `version`.
    pub fn advance(&mut self, version: &str, now: Millis) {
        if self.last_advance.is_none() {
            version.clone_into(&mut self.at_start);
        }
        if self.last_advance.replace(now).is_none_or(|last| now - last >= OUTLIVES) {
            version.clone_into(&mut self.earlier);
            self.candidate = (version.into(), now);
        } else if now - self.candidate.1 >= OUTLIVES {
            self.earlier = std::mem::replace(&mut self.candidate, (version.into(), now)).0;
        }
    }

    /// The watch is over. If it `broke` or ended early, nothing says when the change may have been.
    pub fn end_watch(&mut self, broke: bool, now: Millis) {
        let Some(last_advance) = self.last_advance.take() else { return };
        self.from = match broke {
            true => Some(std::mem::take(&mut self.at_start)),
            false => (now - last_advance < OUTLIVES).then(|| std::mem::take(&mut self.earlier)),
        };
    }
}
