//! Owns one invariant: after a break, nothing counts as evidence until a check has shown that this
//! is still the cluster that the cache came from.
//!
//! A restored or replaced cluster accepts a watch from any later version and stays silent, so a
//! watch alone cannot tell. A check can: it is a list of one object.

use crate::proto::cache::{Cache, Likeness};
use crate::proto::object::Object;
use crate::proto::version;
use std::cmp::Ordering;

/// The cluster is not in a state that the cache can have come from.
pub struct Diverged;

pub enum Verification {
    Trusted,
    /// A connection ended oddly. The check may wait for the end of the next watch.
    CheckAfterNextWatch,
    /// The next request is a check.
    CheckNow,
    /// The check's list of one object is running.
    Sampling,
    /// The answer to a check was held up, so it is made once more.
    SamplingAgain,
    /// The cache must agree with the sample when it has caught up with it.
    Checking(Box<Sample>),
}

impl Verification {
    /// Whether what the present connection says may count as evidence.
    pub fn accepts_evidence(&self) -> bool {
        matches!(self, Self::Trusted | Self::Checking(_))
    }

    /// Whether the sample is the whole collection, with nothing in it that is later than `version`.
    pub fn shows_all_as_of(&self, version: &str) -> bool {
        let Self::Checking(sample) = self else { return false };
        let is_old =
            |first: &Object| version::compare(&first.resource_version, version).is_some_and(Ordering::is_le);
        sample.total == Some(sample.first.iter().count() as u64) && sample.first.iter().all(is_old)
    }

    /// A second odd end does not put the check off again.
    pub fn owe(&mut self) {
        *self = if self.accepts_evidence() { Self::CheckAfterNextWatch } else { Self::CheckNow };
    }

    /// The watch that a check was waiting for is over.
    pub fn end_watch(&mut self) {
        if matches!(self, Self::CheckAfterNextWatch) {
            *self = Self::CheckNow;
        }
    }

    pub fn begin_check(&mut self) {
        if !matches!(self, Self::SamplingAgain) {
            *self = Self::Sampling;
        }
    }

    /// Takes the answer to a check. A server that is always slow is asked only twice.
    pub fn end_check(&mut self, sample: Sample, was_held_up: bool) {
        *self = match self {
            Self::Sampling if was_held_up => Self::SamplingAgain,
            Self::Sampling | Self::SamplingAgain => Self::Checking(Box::new(sample)),
            _ => Self::CheckNow,
        };
    }

    /// A gateway's empty 200 looks like a quiet watch if it is slow enough. So the first watch
    /// after a check is not believed if its answer came late.
    pub fn believes_late_answer(&mut self) -> bool {
        match self {
            Self::Checking(sample) => std::mem::replace(&mut sample.had_late_answer, true),
            _ => true,
        }
    }

    /// The cache has caught up with the sample, if there is one. Versions without an order may
    /// have passed it unnoticed, and then it proves nothing.
    pub fn conclude(&mut self, cache: &impl Cache, is_comparable: bool) -> Result<(), Diverged> {
        if let Self::Checking(sample) = self {
            if is_comparable && !sample.agrees_with(cache) {
                return Err(Diverged);
            }
            *self = Self::Trusted;
        }
        Ok(())
    }
}

/// What a check or a probe found on the server.
pub struct Sample {
    first: Option<Object>,
    /// The cache did not know `first` when the sample was taken.
    first_is_new: bool,
    total: Option<u64>,
    had_late_answer: bool,
}

impl Sample {
    /// A probe's. Nothing has broken, so it is judged only once the cache has caught up with it.
    pub fn routine(first: Option<Object>, total: Option<u64>) -> Self {
        Self { first, first_is_new: false, total, had_late_answer: true }
    }

    /// Fails if no replay from `cached_version` to `server_version` could make the two agree.
    pub fn new(
        first: Option<Object>,
        total: Option<u64>,
        server_version: &str,
        cache: &impl Cache,
        cached_version: &str,
    ) -> Result<Self, Diverged> {
        let likeness = first.as_ref().map(|first| (first, cache.likeness(first)));
        let first_is_new = matches!(likeness, Some((_, Likeness::Absent)));
        let first_diverges = likeness.is_some_and(|(first, likeness)| match likeness {
            Likeness::Same => false,
            Likeness::OtherUid => true,
            // A watch replays only what is later than the cache.
            _ => version::compare(&first.resource_version, cached_version).is_some_and(Ordering::is_le),
        });
        let sample = Self { first, first_is_new, total, had_late_answer: false };
        let diverges = match version::compare(server_version, cached_version) {
            Some(Ordering::Less) => true,
            Some(Ordering::Equal) => !sample.agrees_with(cache),
            _ => first_diverges,
        };
        if diverges { Err(Diverged) } else { Ok(sample) }
    }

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
