//! Whether the next watch may be a WebSocket.

use crate::proto::clock::Millis;

#[derive(Default)]
pub struct Sockets {
    failures: u32,
    resting_until: Millis,
}

impl Sockets {
    pub fn usable(&self, now: Millis) -> bool {
        now >= self.resting_until
    }

    pub fn opened(&mut self) {
        self.failures = 0;
    }

    /// A proxy may never let one through, so each failure rests them longer, up to a minute.
    pub fn failed(&mut self, now: Millis) {
        self.resting_until = now + (1000 << self.failures);
        self.failures = (self.failures + 1).min(6);
    }
}
