//! The way from the server to the client, which all connections share: a speed, and a buffer before it.

use crate::Time;

/// A link on which nothing takes time.
#[derive(Default)]
pub struct Link {
    limit: Option<Limit>,
    /// When the last byte so far will have crossed.
    busy_until: Time,
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub bytes_per_second: u64,
    /// The server cannot write while this much waits to cross.
    pub buffer_bytes: u64,
    pub until: Time,
}

impl Link {
    pub fn limit(&mut self, limit: Limit) {
        self.limit = Some(limit);
    }

    pub fn limited_until(&self) -> Option<Time> {
        self.limit.map(|limit| limit.until)
    }

    /// When there is room in the buffer for the next write.
    pub fn has_room_at(&self, now: Time) -> Time {
        self.busy_until.saturating_sub(self.buffer_time()).max(now)
    }

    /// Takes some bytes, and tells when they will have crossed.
    pub fn carry(&mut self, bytes: usize, now: Time) -> Time {
        let start = self.busy_until.max(now);
        self.busy_until = match self.limit.filter(|limit| start < limit.until) {
            Some(limit) => (start + bytes as u64 * 1000 / limit.bytes_per_second).min(limit.until),
            None => start,
        };
        self.busy_until
    }

    /// The client has hung up. What is in the buffer still takes its time; the rest is never sent.
    pub fn cancel(&mut self, now: Time) {
        self.busy_until = self.busy_until.min(now + self.buffer_time());
    }

    fn buffer_time(&self) -> Time {
        self.limit.map_or(0, |limit| limit.buffer_bytes * 1000 / limit.bytes_per_second)
    }
}
