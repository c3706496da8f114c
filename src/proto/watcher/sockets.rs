//! Owns one invariant: after a WebSocket fails to open, the next one waits, and longer each time.

use crate::proto::clock::Millis;

/// How long a WebSocket may take to open.
pub const HANDSHAKE: Millis = 8000;
/// For this long after any socket has opened, a failure is taken to be one watch's own.
const TRUST: Millis = 10_000;

/// The wait of one watcher.
#[derive(Default)]
pub struct Cooldown {
    failures: u32,
    until: Millis,
}

impl Cooldown {
    pub fn is_over(&self, now: Millis) -> bool {
        now >= self.until
    }

    /// A proxy may never let one through, so each failure doubles the wait, up to a minute.
    pub fn failed(&mut self, now: Millis) {
        self.until = now + (1000 << self.failures);
        self.failures = (self.failures + 1).min(6);
    }
}

/// The wait of a whole cluster. After a few refusals a browser delays every further WebSocket, the
/// page's own too. So one failure makes all watchers wait, and then one tries for the others.
#[derive(Default)]
pub struct SharedCooldown {
    cooldown: Cooldown,
    trusted_until: Millis,
    /// One watcher is trying for the others, until this time at the latest.
    trial_until: Millis,
}

impl SharedCooldown {
    pub fn is_over(&self, now: Millis) -> bool {
        self.cooldown.is_over(now) && now >= self.trial_until
    }

    /// Tells whether a handshake may begin now.
    pub fn claim(&mut self, now: Millis) -> bool {
        let may_begin = self.is_over(now);
        if may_begin && self.cooldown.failures > 0 {
            self.trial_until = now + HANDSHAKE;
        }
        may_begin
    }

    pub fn opened(&mut self, now: Millis) {
        *self = Self { trusted_until: now + TRUST, ..Self::default() };
    }

    /// Handshakes that began together count as one failure.
    pub fn failed(&mut self, now: Millis) {
        self.trial_until = 0;
        if now >= self.trusted_until && self.cooldown.is_over(now) {
            self.cooldown.failed(now);
        }
    }
}
