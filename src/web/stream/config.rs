//! The options of one watch.

use crate::proto::{Millis, Settings};
use std::time::Duration;

/// The options of one watch.
///
/// ```no_run
/// let config = kubetide::Config::default().labels("app=web").fields("status.phase=Running");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Config {
    pub(super) labels: String,
    pub(super) fields: String,
    pub(super) managed_fields: bool,
    pub(super) settings: Settings,
}

impl Config {
    /// Watches only the objects that pass this label selector, written as for `kubectl -l`.
    pub fn labels(self, selector: &str) -> Self {
        Self { labels: selector.trim().into(), ..self }
    }

    /// Watches only the objects that pass this field selector, such as `"spec.nodeName=node-1"`.
    pub fn fields(self, selector: &str) -> Self {
        Self { fields: selector.trim().into(), ..self }
    }

    /// Keeps `metadata.managedFields`, which is otherwise dropped for its size.
    pub fn managed_fields(self) -> Self {
        Self { managed_fields: true, ..self }
    }

    /// How old the objects may be while the state is `Live`. The default is 30 s, and the least is
    /// 2 s: with less, the watch is `Failed` at once.
    pub fn stale_after(mut self, time: Duration) -> Self {
        self.settings.stale_after = millis(time);
        self
    }

    /// How long to wait for the first byte of a list. The default is 30 s.
    pub fn connect_timeout(mut self, time: Duration) -> Self {
        self.settings.connect_timeout = millis(time);
        self
    }

    /// Lists again this often, even if nothing has gone wrong. The default is never.
    pub fn resync(mut self, period: Duration) -> Self {
        self.settings.resync = Some(millis(period));
        self
    }

    /// Refuses a collection of more objects than this. The default is a million.
    pub fn max_objects(mut self, count: usize) -> Self {
        self.settings.limits.max_objects = count;
        self
    }

    /// Refuses an object whose JSON is longer than this. The default is 16 MiB, and the most is 128.
    pub fn max_object_bytes(mut self, bytes: usize) -> Self {
        self.settings.limits.max_object_bytes = bytes.min(128 << 20);
        self
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        match self.settings.stale_after < Settings::MIN_STALE_AFTER {
            true => Err(
                "`stale_after` must be at least 2 s, since a watch needs that long to show that it is current.",
            ),
            false => Ok(()),
        }
    }
}

/// From 1 ms to 24 days, so that no sum of times overflows.
fn millis(time: Duration) -> Millis {
    time.as_millis().clamp(1, i32::MAX as u128) as Millis
}
