//! Splits a stream into lines, whatever its chunks.

use super::json::{Error, Result, simd};

/// Room for an event's own wrapping around an object of the largest size.
const ENVELOPE_BYTES: usize = 64;

/// Bytes that have arrived and are not yet read.
#[derive(Default)]
pub(super) struct Backlog {
    bytes: Vec<u8>,
    start: usize,
}

impl Backlog {
    pub fn push(&mut self, chunk: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.start));
        // A stream may stay open long after a large object has passed.
        if self.bytes.is_empty() && self.bytes.capacity() > 4 * chunk.len() {
            self.bytes = Vec::new();
        }
        self.bytes.extend_from_slice(chunk);
    }

    pub fn unread(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    pub fn take(&mut self, count: usize) -> &[u8] {
        self.start += count;
        &self.bytes[self.start - count..self.start]
    }
}

pub struct Lines {
    backlog: Backlog,
    /// How much of the backlog is known to hold no line end, so that no byte is searched twice.
    searched: usize,
    max_bytes: usize,
}

impl Lines {
    pub fn new(max_object_bytes: usize) -> Self {
        let max_bytes = max_object_bytes.saturating_add(ENVELOPE_BYTES);
        Self { backlog: Backlog::default(), searched: 0, max_bytes }
    }

    pub fn push(&mut self, chunk: &[u8]) {
        self.backlog.push(chunk);
    }

    /// The next whole line that is not blank. One that is too long is refused before it ends.
    pub fn next_line(&mut self) -> Result<Option<&[u8]>> {
        loop {
            let unread = self.backlog.unread();
            let end = simd::line_end(unread, self.searched);
            if end > self.max_bytes {
                return Err(Error::TooLarge);
            }
            if end == unread.len() {
                self.searched = end;
                return Ok(None);
            }
            self.searched = 0;
            if !unread[..end].trim_ascii().is_empty() {
                return Ok(Some(self.backlog.take(end + 1)));
            }
            self.backlog.take(end + 1);
        }
    }

    /// What follows the last line end.
    pub fn rest(&self) -> &[u8] {
        self.backlog.unread().trim_ascii()
    }
}
