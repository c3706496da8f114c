//! How long to wait before trying again.

use super::clock::Millis;
use fastrand::Rng;

/// Where a slow retry starts: 3.2 s with the default settings.
const SLOW_DOUBLINGS: u32 = 5;
/// A longer `Retry-After` is cut to a day.
pub const MAX_RETRY_AFTER: Millis = 24 * 3600 * 1000;
const MAX_DOUBLINGS: u32 = 40;

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BackoffSettings {
    pub initial: Millis,
    pub max: Millis,
    pub max_retries: u32,
}

impl Default for BackoffSettings {
    fn default() -> Self {
        Self { initial: 100, max: 30_000, max_retries: u32::MAX }
    }
}

impl BackoffSettings {
    /// The wait that a watcher would choose after `failures` in a row, for a request that is not its own.
    #[doc(hidden)]
    pub fn delay(&self, failures: u32, is_slow: bool, retry_after: Millis, seed: u64) -> Millis {
        let first = if is_slow { SLOW_DOUBLINGS } else { 0 };
        let doublings = failures.saturating_sub(1).saturating_add(first).min(MAX_DOUBLINGS);
        let delay = Backoff { doublings, failures }.next(self, &mut Rng::with_seed(seed));
        delay.max(retry_after.min(MAX_RETRY_AFTER))
    }
}

#[derive(Default)]
pub struct Backoff {
    doublings: u32,
    /// Reported failures since the last real progress.
    pub failures: u32,
}

impl Backoff {
    /// A wait between half of the current step and all of it. The next step is twice as long.
    pub fn next(&mut self, settings: &BackoffSettings, rng: &mut Rng) -> Millis {
        let step = settings.initial.saturating_mul(1 << self.doublings).min(settings.max).max(1);
        self.doublings = (self.doublings + 1).min(MAX_DOUBLINGS);
        between(rng, step.div_ceil(2), step)
    }

    /// For what only a person can mend: a token, a role, a missing kind, a bad object.
    pub fn slow_down(&mut self) {
        self.doublings = self.doublings.max(SLOW_DOUBLINGS);
    }

    pub fn is_rested(&self) -> bool {
        self.doublings == 0
    }
}

pub fn between(rng: &mut Rng, low: Millis, high: Millis) -> Millis {
    low + rng.u64(..) % (high - low + 1)
}
