//! Owns one invariant: a watch's silence does not show that the cache has reached a marker, unless
//! the server has no better way to say so.
//!
//! An API server that is cut off from etcd still accepts watches, and ends them on time. Only a list
//! needs etcd, and behind a balancer a list and a watch may reach different servers. So a watch
//! should confirm the list's version with an event or a bookmark. Since Kubernetes 1.31 the list
//! itself prompts that bookmark. This file decides what to do when none comes.

use crate::proto::request::Query;

/// A server sends a watch's last bookmark two seconds before its end, and a shorter watch gets none.
pub const BOOKMARK_SECONDS: u64 = 3;
/// After this many silent watches, a list is the quicker way to know.
const MAX_SILENT_WATCHES: u32 = 3;
/// With no bookmarks, this many in a row must be silent. A balancer sends them to different servers.
const SILENT_WITNESSES: u32 = 2;
/// A server that has confirmed markers is held to it, until this many lists have had to stand in.
const MAX_TRUST: u32 = 3;
/// After this many lists that found nothing missed, a kind that has shown no watch cache has none.
const CLEAN_LISTS: u32 = 2;

/// What follows a watch that was silent, and did not reach the marker.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// Nothing that the query selects was written before the marker.
    Accept,
    /// Ask a watch cache for its version. If the kind is only quiet, that is no later than ours.
    AskWatchCache,
    WatchAgain,
    List,
}

/// Where a watch cache says that it is.
#[derive(Clone, Copy, PartialEq)]
pub enum CacheAnswer {
    /// No further than our cache.
    Quiet,
    /// Further, but not past the marker. So the watches come from another server.
    Ahead,
    /// Past the marker, as etcd itself would be; or it gave no version.
    Unclear,
}

pub struct Confirmation {
    /// Events are served straight from etcd, and only a watch cache sends bookmarks.
    is_events: bool,
    has_sent_bookmark: bool,
    clean_lists: u32,
    /// Each marker that a bookmark confirmed adds one, and each that needed a list takes one away.
    trust: u32,
    last_answer: Option<CacheAnswer>,
    /// Since the last list, a watch cache was asked for and did not show itself.
    may_lack_cache: bool,
}

impl Confirmation {
    pub fn new(query: &Query) -> Self {
        Self {
            is_events: query.plural == "events" && matches!(&*query.group, "" | "events.k8s.io"),
            has_sent_bookmark: false,
            clean_lists: 0,
            trust: 0,
            last_answer: None,
            may_lack_cache: false,
        }
    }

    pub fn has_watch_cache(&self) -> bool {
        self.has_sent_bookmark || !self.is_events && self.clean_lists < CLEAN_LISTS
    }

    /// Whether it is worth keeping a watch open until its bookmark is due.
    pub fn expects_bookmark(&self) -> bool {
        self.trust > 0 || self.last_answer != Some(CacheAnswer::Quiet)
    }

    pub fn saw_bookmark(&mut self, confirms_marker: bool) {
        self.has_sent_bookmark = true;
        self.trust = (self.trust + u32::from(confirms_marker)).min(MAX_TRUST);
    }

    pub fn saw_watch_cache(&mut self, answer: CacheAnswer) {
        self.last_answer = Some(answer);
        self.may_lack_cache |= answer == CacheAnswer::Unclear;
    }

    /// A list that stood in for a confirmation has ended.
    pub fn saw_list(&mut self, found_missed_changes: bool) {
        let counts = u32::from(std::mem::take(&mut self.may_lack_cache));
        self.clean_lists = if found_missed_changes { 0 } else { self.clean_lists.saturating_add(counts) };
    }

    /// `silent_watches` counts those since the marker was set or the version last moved.
    pub fn next_step(&mut self, silent_watches: u32, can_get_bookmarks: bool) -> Step {
        if !can_get_bookmarks {
            if silent_watches >= SILENT_WITNESSES { Step::Accept } else { Step::WatchAgain }
        } else if silent_watches >= MAX_SILENT_WATCHES {
            self.trust = self.trust.saturating_sub(1);
            Step::List
        } else if self.trust == 0 && silent_watches == 1 {
            Step::AskWatchCache
        } else {
            Step::WatchAgain
        }
    }
}
