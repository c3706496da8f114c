//! Whether lists stand in for a watch that the kind or the role does not allow.

use crate::proto::clock::Millis;

/// A role can be granted later, so a forbidden watch is tried again after this long.
const FORBIDDEN_FOR: Millis = 300_000;

pub struct Polling {
    /// With none, a refused watch is a fault.
    period: Option<Millis>,
    /// No watch is asked for before this time.
    until: Millis,
}

impl Polling {
    pub fn every(period: Option<Millis>, may_watch: bool) -> Self {
        Self { period, until: if may_watch { 0 } else { Millis::MAX } }
    }

    /// The time between lists, while they stand in for a watch.
    pub fn period(&self, now: Millis) -> Option<Millis> {
        self.period.filter(|_| now < self.until)
    }

    /// A watch was refused with `status`. Tells whether lists now stand in for it.
    pub fn watch_refused(&mut self, status: u16, now: Millis) -> bool {
        self.until = if status == 403 { now + FORBIDDEN_FOR } else { Millis::MAX };
        self.period.is_some()
    }
}
