//! What the watchers of one cluster share, so that together they ask no more than they need.

use super::sockets::SharedCooldown;
use crate::proto::clock::Millis;
use std::cell::{Cell, RefCell, RefMut};
use std::rc::Rc;

/// The time between two retries in the whole cluster, once a burst is spent.
const RETRY_INTERVAL: Millis = 100;
const RETRY_BURST: u64 = 20;
/// With very many watchers the interval shrinks, so that each gets a retry within this time.
const LONGEST_QUEUE: Millis = 30_000;

/// Watchers that share one must be given their times from one clock.
#[derive(Clone, Default)]
pub struct Pacing(Rc<Shared>);

#[derive(Default)]
struct Shared {
    /// When the retries granted so far would end, if they were spaced evenly.
    busy_until: Cell<Millis>,
    is_hidden: Cell<bool>,
    sockets: RefCell<SharedCooldown>,
}

impl Pacing {
    /// While nobody sees the page, watches that take turns ask only as often as `Live` needs.
    pub fn set_hidden(&self, hidden: bool) {
        self.0.is_hidden.set(hidden);
    }

    /// Tells whether a WebSocket may be opened now. A driver asks just before it grants that lane.
    pub fn claim_socket(&self, now: Millis) -> bool {
        self.sockets().claim(now)
    }

    pub(super) fn sockets(&self) -> RefMut<'_, SharedCooldown> {
        self.0.sockets.borrow_mut()
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.0.is_hidden.get()
    }

    /// The earliest time for one more retry.
    pub(super) fn reserve_retry(&self, now: Millis) -> Millis {
        let interval = RETRY_INTERVAL.min(LONGEST_QUEUE / Rc::strong_count(&self.0) as u64);
        let busy_until = self.0.busy_until.get().max(now) + interval;
        self.0.busy_until.set(busy_until);
        busy_until.saturating_sub(RETRY_BURST * interval).max(now)
    }

    /// A watcher that skips its wait gives its place back.
    pub(super) fn release_retry(&self) {
        self.0.busy_until.set(self.0.busy_until.get().saturating_sub(RETRY_INTERVAL));
    }
}
