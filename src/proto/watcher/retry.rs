//! Owns one invariant: a request that follows a setback waits, and longer each time.
//!
//! Only a watch that made progress shortens the waits again. A list does not, or a server that
//! refuses every watch would be listed in a loop.

use crate::proto::backoff::{Backoff, BackoffSettings, MAX_RETRY_AFTER};
use crate::proto::clock::Millis;
use fastrand::Rng;

/// After this many accepted requests that gave nothing, the version or token itself is the suspect.
const MAX_FRUITLESS: u32 = 3;
/// Having been live for this long counts as progress, though nothing changed meanwhile.
const SETTLED_AFTER: Millis = 5000;
/// A setback this long after the last one is not held to the cluster's rate of retries.
const CALM: Millis = 30_000;

pub struct Retry {
    settings: BackoffSettings,
    backoff: Backoff,
    /// The end of the server's `Retry-After`.
    not_before: Millis,
    last_setback: Option<Millis>,
    fruitless: u32,
    /// A list has begun since the last wait or progress.
    has_listed: bool,
    /// The last answer was a 401 or a redirect.
    wants_credentials: bool,
}

impl Retry {
    pub fn new(settings: BackoffSettings) -> Self {
        Self {
            settings,
            backoff: Backoff::default(),
            not_before: 0,
            last_setback: None,
            fruitless: 0,
            has_listed: false,
            wants_credentials: false,
        }
    }

    pub fn failures(&self) -> u32 {
        self.backoff.failures
    }

    /// Counts a failure, and tells whether another try is allowed.
    pub fn count_failure(&mut self) -> bool {
        self.backoff.failures = self.backoff.failures.saturating_add(1);
        self.backoff.failures <= self.settings.max_retries
    }

    /// Notes a setback, and tells whether it is one of a series.
    pub fn count_setback(&mut self, now: Millis) -> bool {
        self.last_setback.replace(now).is_some_and(|last| now - last < CALM + self.settings.max)
    }

    pub fn next_delay(&mut self, rng: &mut Rng) -> Millis {
        self.has_listed = false;
        self.backoff.next(&self.settings, rng)
    }

    /// For what only a person can mend: a token, a role, a missing kind, a bad object.
    pub fn slow_down(&mut self) {
        self.backoff.slow_down();
    }

    pub fn has_waited(&self) -> bool {
        !self.backoff.is_rested()
    }

    pub fn made_progress(&mut self) {
        self.backoff = Backoff::default();
        self.fruitless = 0;
        self.has_listed = false;
        self.wants_credentials = false;
    }

    /// To be called before a setback takes the watcher out of `Live`.
    pub fn credit_time_live(&mut self, live_since: Option<Millis>, now: Millis) {
        if live_since.is_some_and(|since| now - since >= SETTLED_AFTER) {
            self.backoff = Backoff::default();
            self.has_listed = false;
        }
    }

    pub fn begin_list(&mut self) {
        self.has_listed = true;
    }

    /// Whether another list must wait for the backoff.
    pub fn has_listed(&self) -> bool {
        self.has_listed
    }

    pub fn count_fruitless(&mut self) {
        self.fruitless += 1;
    }

    pub fn clear_fruitless(&mut self) {
        self.fruitless = 0;
    }

    /// Tells, once, that it is time to start again from a list.
    pub fn take_too_fruitless(&mut self) -> bool {
        let too_many = self.fruitless >= MAX_FRUITLESS;
        if too_many {
            self.fruitless = 0;
        }
        too_many
    }

    pub fn not_before(&self) -> Millis {
        self.not_before
    }

    pub fn obey_retry_after(&mut self, delay: Option<Millis>, now: Millis) {
        if let Some(delay) = delay {
            self.not_before = now + delay.min(MAX_RETRY_AFTER);
        }
    }

    pub fn ignore_retry_after(&mut self) {
        self.not_before = 0;
    }

    pub fn wants_credentials(&self) -> bool {
        self.wants_credentials
    }

    /// Tells whether the refused credentials were not already new ones.
    pub fn credentials_refused(&mut self) -> bool {
        !std::mem::replace(&mut self.wants_credentials, true)
    }

    pub fn credentials_accepted(&mut self) {
        self.wants_credentials = false;
    }
}
