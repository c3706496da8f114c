//! The stage in which the cache is filled by a list, page by page.
//!
//! It owns one invariant: every page must bring the list nearer to its end.

use super::exchange::Run;
use crate::proto::clock::Millis;
use crate::proto::object::Object;
use crate::proto::version;
use std::cmp::Ordering;
use xxhash_rust::xxh64::xxh64;

/// A server may send empty pages while it looks for objects that pass a selector.
const MAX_EMPTY_PAGES: u32 = 20;
/// Lists that never lead to a working watch are spaced by up to this many times their duration.
const MAX_PAUSE_FACTOR: u64 = 7;
const MAX_PAUSE: Millis = 15 * 60_000;

/// The server's pages do not lead to an end.
pub struct Endless;

#[derive(Default)]
pub struct Listing {
    /// Where the next page starts. Empty for the first.
    token: String,
    /// `None` until the first page is answered.
    begun: Option<Begun>,
    comparison: Option<Comparison>,
}

/// What the cache held when a list was begun only because watches proved nothing.
struct Comparison {
    version: String,
    count: usize,
    has_later_object: bool,
}

#[derive(Default)]
struct Begun {
    /// Every page shows the cluster as it was when the first was served.
    asked: Millis,
    /// The time spent on its pages, without the waits between them.
    duration: Millis,
    /// The objects in the finished pages.
    loaded: usize,
    /// A hash of the first object of each finished page.
    page_starts: Vec<u64>,
    empty_pages: u32,
    /// After a break, later pages may come from another cluster.
    interrupted: bool,
}

/// A list that has come to its end.
pub struct Listed {
    pub asked: Millis,
    pub interrupted: bool,
}

impl Listing {
    pub fn token(&self) -> &str {
        &self.token
    }

    pub fn is_at_first_page(&self) -> bool {
        self.token.is_empty()
    }

    pub fn begin(&mut self, asked: Millis) {
        self.begun = Some(Begun { asked, ..Begun::default() });
    }

    pub fn compare_with(&mut self, version: String, count: usize) {
        self.comparison = Some(Comparison { version, count, has_later_object: false });
    }

    pub fn note_object(&mut self, object: &Object) {
        if let Some(before) = &mut self.comparison {
            before.has_later_object |=
                version::compare(&object.resource_version, &before.version) == Some(Ordering::Greater);
        }
    }

    /// After `compare_with`: whether the list, of `count` objects, had changes that the cache lacked.
    pub fn found_changes(&self, count: usize) -> Option<bool> {
        self.comparison.as_ref().map(|before| before.has_later_object || before.count != count)
    }

    pub fn loaded(&self) -> Option<usize> {
        self.begun.as_ref().map(|begun| begun.loaded)
    }

    pub fn duration(&self) -> Option<Millis> {
        self.begun.as_ref().map(|begun| begun.duration)
    }

    pub fn interrupt(&mut self) {
        self.begun.iter_mut().for_each(|begun| begun.interrupted = true);
    }

    /// Counts the time of a request for a page, up to its last byte.
    pub fn spend(&mut self, run: &Run) {
        self.begun.iter_mut().for_each(|begun| begun.duration += run.last_sign() - run.started);
    }

    /// To be called with the first object of each page.
    pub fn check_page_start(&self, first: &Object) -> Result<(), Endless> {
        let repeats = self.begun.as_ref().is_some_and(|begun| begun.page_starts.contains(&identity(first)));
        if repeats { Err(Endless) } else { Ok(()) }
    }

    /// Ends a page of `count` objects. Gives the list if that was its last.
    pub fn end_page(
        &mut self,
        first: Option<&Object>,
        count: usize,
        token: String,
    ) -> Result<Option<Listed>, Endless> {
        let begun = self.begun.get_or_insert_default();
        if token.is_empty() {
            return Ok(Some(Listed { asked: begun.asked, interrupted: begun.interrupted }));
        }
        begun.loaded += count;
        begun.page_starts.extend(first.map(identity));
        begun.empty_pages = if count == 0 { begun.empty_pages + 1 } else { 0 };
        if token == self.token || begun.empty_pages > MAX_EMPTY_PAGES {
            return Err(Endless);
        }
        self.token = token;
        Ok(None)
    }
}

fn identity(object: &Object) -> u64 {
    xxh64(object.name.as_bytes(), xxh64(object.namespace.as_bytes(), 0))
}

/// What lists have cost. It keeps one that leads nowhere from being made again and again.
pub struct ListCost {
    /// Of the last list, whether it was finished or given up.
    duration: Millis,
    ended: Millis,
    /// Lists since a watch last made progress while `Live`.
    in_a_row: u32,
}

impl ListCost {
    /// Until there has been a list, one is taken to last a millisecond for each cached object.
    pub fn new(cached: usize, now: Millis) -> Self {
        Self { duration: cached as Millis, ended: now, in_a_row: 0 }
    }

    pub fn record(&mut self, duration: Millis, now: Millis) {
        *self = Self { duration, ended: now, in_a_row: self.in_a_row.saturating_add(1) };
    }

    pub fn paid_off(&mut self) {
        self.in_a_row = 0;
    }

    pub fn duration(&self) -> Millis {
        self.duration
    }

    pub fn ended(&self) -> Millis {
        self.ended
    }

    pub fn in_a_row(&self) -> u32 {
        self.in_a_row
    }

    /// The least time between the last list and the next: 0, 1, 3, then 7 times its duration.
    pub fn pause(&self) -> Millis {
        let factor = ((1 << self.in_a_row.saturating_sub(1).min(8)) - 1).min(MAX_PAUSE_FACTOR);
        self.duration.saturating_mul(factor).min(MAX_PAUSE)
    }

    pub fn pause_left(&self, now: Millis) -> Millis {
        (self.ended + self.pause()).saturating_sub(now)
    }
}
