//! After a break: is this still the cluster that the cache came from?
//!
//! A restored or replaced cluster accepts a watch from any later version and stays silent, so a
//! watch alone cannot tell. A list of one object can, at the cost of one small request.

use super::{Step, Watcher};
use crate::proto::cache::{Cache, Likeness};
use crate::proto::clock::Millis;
use crate::proto::list::PageEnd;
use crate::proto::object::Object;
use crate::proto::version;
use std::cmp::Ordering;

const DIVERGED: &str = "the cluster is not in the state that the cache came from; listing again";

/// What the server held at `version`.
#[derive(Default)]
pub struct Sample {
    pub version: String,
    /// When it was asked for.
    pub taken: Millis,
    /// One watch that reached it has been disbelieved.
    pub doubted: bool,
    first: Option<Object>,
    /// The cache did not know `first` when the sample was taken.
    first_is_new: bool,
    seen: u64,
    total: Option<u64>,
}

impl Sample {
    pub fn asked_at(taken: Millis) -> Self {
        Self { taken, ..Self::default() }
    }

    pub fn add(&mut self, object: Object) {
        self.first.get_or_insert(object);
        self.seen += 1;
    }

    /// Whether a cache that has caught up with `version` is what the server described.
    fn agrees_with(&self, cache: &impl Cache) -> bool {
        let counts_agree = self.total.is_none_or(|total| total == cache.count() as u64);
        // With no count and no known uid, order is the only thing left to compare.
        let by_order = self.total.is_none() && self.first_is_new;
        counts_agree
            && self.first.as_ref().is_none_or(|first| {
                cache.likeness(first) == Likeness::Same && !(by_order && cache.holds_any_before(first))
            })
    }
}

impl<C: Cache> Watcher<C> {
    pub(super) fn end_check(&mut self, end: PageEnd) {
        self.refresh = false;
        let mut sample = self.sample.take().unwrap_or_default();
        let remaining = if end.continue_token.is_empty() { Some(0) } else { end.remaining };
        sample.total = remaining.map(|remaining| remaining.saturating_add(sample.seen));
        sample.version = end.version;

        let likeness = sample.first.as_ref().map(|first| (first, self.cache.likeness(first)));
        sample.first_is_new = matches!(likeness, Some((_, Likeness::Absent)));
        let first_diverges = likeness.is_some_and(|(first, likeness)| match likeness {
            Likeness::Same => false,
            Likeness::OtherUid => true,
            // A watch replays only what is later than the cache.
            _ => version::compare(&first.resource_version, &self.version).is_some_and(Ordering::is_le),
        });
        let diverges = match version::compare(&sample.version, &self.version) {
            Some(Ordering::Less) => true,
            Some(Ordering::Equal) => !sample.agrees_with(&self.cache),
            _ => first_diverges,
        };
        if diverges {
            return self.diverged();
        }
        // An answer that was held up is old news. A server that is always slow is asked only twice.
        self.checking_again = !self.checking_again && self.is_old(sample.taken);
        if self.checking_again {
            return self.queue();
        }
        if std::mem::take(&mut self.unchecked) && self.is_live() && sample.agrees_with(&self.cache) {
            self.last_contact = self.last_contact.max(self.on_time_end);
        }
        self.sample = Some(sample);
        self.step = Step::Watch;
        self.queue();
    }

    /// How `version` stands to the one that the cache has yet to reach.
    pub(super) fn against_sample(&self, version: &str) -> Option<Ordering> {
        version::compare(version, &self.sample.as_ref().filter(|sample| !sample.version.is_empty())?.version)
    }

    /// The cache has reached the sample's version. Tells whether it holds what it should.
    pub(super) fn confirm(&mut self) -> bool {
        // Versions without an order may have passed the sample unnoticed.
        let comparable = self.against_sample(&self.version).is_some();
        let sample = self.sample.take().unwrap_or_default();
        if comparable && !sample.agrees_with(&self.cache) {
            self.diverged();
            return false;
        }
        self.fruitless = 0;
        // After another break, the sample may be of a cluster that is gone.
        if !self.unchecked {
            self.caught_up(sample.taken);
        }
        true
    }

    /// The cache holds what the server did at `time`. If that was long ago, there may be much more
    /// to come. A sample without a version then stands in, which only an on-time end can reach.
    pub(super) fn caught_up(&mut self, time: Millis) {
        if self.is_old(time) {
            self.sample = Some(Sample::asked_at(time));
        } else {
            self.vouch(time);
        }
    }

    fn diverged(&mut self) {
        self.doubt();
        self.relist(DIVERGED);
    }
}
