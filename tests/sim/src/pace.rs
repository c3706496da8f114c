//! The promise that requests stay within the backoff, judged only by what the network sees.

use crate::{Time, Verdict, Violation};
use kubetide::proto::BackoffSettings;

/// More than pages, checks and doorbells can account for.
const MOST_IN_A_SECOND: u32 = 40;

#[derive(Default)]
pub struct Pace {
    /// Failures that call for a wait, since the client last got anywhere.
    failures: u32,
    /// Failures of any sort since then, and when the first came.
    setbacks: Option<(u32, Time)>,
    backoff_until: Time,
    retry_after_until: Time,
    /// A second, and the requests in it.
    burst: (Time, u32),
}

/// The shortest wait after so many failures in a row: half of the doubled step.
fn least_wait(settings: &BackoffSettings, failures: u32) -> Time {
    (settings.initial << (failures - 1).min(20)).min(settings.max) / 2
}

impl Pace {
    /// A watch worked.
    pub fn progress(&mut self) {
        (self.failures, self.setbacks) = (0, None);
    }

    /// A failure that may be answered once at once: by a new token, a list, or another way of asking.
    pub fn setback(&mut self, now: Time) {
        self.setbacks.get_or_insert((0, now)).0 += 1;
    }

    pub fn failure(&mut self, settings: &BackoffSettings, now: Time) {
        self.failures += 1;
        self.backoff_until = now + least_wait(settings, self.failures);
    }

    pub fn retry_after(&mut self, until: Time) {
        self.retry_after_until = until;
    }

    /// The page asked to skip the wait, or its clock did.
    pub fn forgive_backoff(&mut self) {
        (self.backoff_until, self.setbacks) = (0, None);
    }

    pub fn forgive_retry_after(&mut self) {
        self.retry_after_until = 0;
    }

    pub fn request(&mut self, settings: &BackoffSettings, now: Time) -> Verdict {
        self.burst = (now / 1000, if self.burst.0 == now / 1000 { self.burst.1 + 1 } else { 1 });
        let (setbacks, since) = self.setbacks.unwrap_or((0, now));
        let owed: Time = (1..(setbacks / 2).saturating_sub(1)).map(|count| least_wait(settings, count)).sum();
        let detail = if now < self.retry_after_until {
            format!("a request {} ms before Retry-After was over", self.retry_after_until - now)
        } else if now < self.backoff_until {
            format!("a request {} ms too soon after {} failures", self.backoff_until - now, self.failures)
        } else if now - since < owed {
            format!("{setbacks} fruitless requests in {} ms", now - since)
        } else if self.burst.1 > MOST_IN_A_SECOND {
            format!("{} requests in one second", self.burst.1)
        } else {
            return Ok(());
        };
        Err(Violation("requests are paced", detail))
    }
}
