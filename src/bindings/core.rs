//! A watcher, as the wasm exports it.

use super::config::Config;
use super::host::{Host, HostTransport, read_clock};
use crate::proto::{Clock, Millis, Pacing, Report, Watcher};
use crate::store::Store;
use crate::web::{Driver, Transport};
use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use wasm_bindgen::prelude::*;

/// A chunk can be megabytes long. Pieces bound both a task's length and the peak of wasm memory.
const PIECE_BYTES: usize = 128 << 10;

/// Handing over a batch has a fixed cost. So while a list pours in, in chunks of at least the first
/// size, a batch below the second waits for the next chunk, but no longer than the delay.
const BULK_CHUNK_BYTES: usize = 16 << 10;
const BULK_BATCH_BYTES: usize = 64 << 10;
const BULK_DELAY: Millis = 10;

/// A longer delay would overflow `setTimeout` and fire at once.
const MAX_DELAY: Millis = i32::MAX as Millis;

thread_local! {
    static PIECE: RefCell<Vec<u8>> = RefCell::new(vec![0; PIECE_BYTES]);
}

#[wasm_bindgen]
pub enum Command {
    Retry = "retry",
    Wake = "wake",
    Recheck = "recheck",
    Verify = "verify",
    Suspend = "suspend",
    Resume = "resume",
    /// The timer has fired.
    Tick = "tick",
}

/// What the cores of one cluster share.
#[wasm_bindgen]
#[derive(Default)]
pub struct CoreGroup {
    pacing: Pacing,
    clock: Rc<RefCell<Clock>>,
}

#[wasm_bindgen]
impl CoreGroup {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = setHidden)]
    pub fn set_hidden(&self, hidden: bool) {
        self.pacing.set_hidden(hidden);
    }

    #[wasm_bindgen(js_name = claimSocket)]
    pub fn claim_socket(&self) -> bool {
        self.pacing.claim_socket(read_clock(&self.clock))
    }
}

/// One watcher. It does nothing until its first command. `free()` stops it.
#[wasm_bindgen]
pub struct Core {
    driver: Driver<Store, HostTransport>,
    /// When the host's timer will fire.
    alarm: Option<Millis>,
    /// The first rows are never held back.
    has_given_objects: bool,
}

#[wasm_bindgen]
impl Core {
    #[cold]
    #[wasm_bindgen(constructor)]
    pub fn new(group: &CoreGroup, config: &Config, host: Host) -> Self {
        let mut transport = HostTransport { host, clock: group.clock.clone() };
        let now = transport.now();
        let mut watcher = Watcher::new(
            config.query(),
            config.settings(),
            group.pacing.clone(),
            config.store(),
            config.resource_version(),
            now,
        );
        if let Some(age) = config.evidence_age() {
            watcher.take_over(now - Millis::from(age));
        }
        if let Some(age) = config.request_age() {
            watcher.sent_early(now - Millis::from(age));
        }
        Self { driver: Driver::new(watcher, transport), alarm: None, has_given_objects: false }
    }

    /// Gives a batch, as `poll` does.
    pub fn command(&mut self, command: Command) -> String {
        self.driver.command(match command {
            Command::Retry => Watcher::retry,
            Command::Wake => Watcher::wake,
            Command::Recheck => Watcher::recheck,
            Command::Verify => Watcher::verify,
            Command::Suspend => Watcher::suspend,
            Command::Resume => Watcher::resume,
            _ => Watcher::handle_timeout,
        });
        // The timer has fired, or may have stood still during a sleep.
        self.alarm = None;
        self.hand_over()
    }

    /// Handles one input, or gives nothing if there is none. It gives the store's batch, after
    /// telling the host of any faults and of its progress; or "", if the batch is held back.
    pub fn poll(&mut self) -> Option<String> {
        let cx = &mut Context::from_waker(Waker::noop());
        let Poll::Ready(length) = PIECE.with_borrow_mut(|piece| self.driver.poll_step(cx, piece)) else {
            return None;
        };
        let watcher = &mut self.driver.watcher;
        if length >= BULK_CHUNK_BYTES
            && self.has_given_objects
            && watcher.is_listing()
            && watcher.cache_mut().batch().size() < BULK_BATCH_BYTES
        {
            let now = self.driver.transport.now();
            self.set_alarm(Some(now + BULK_DELAY), now);
            return Some(String::new());
        }
        Some(self.hand_over())
    }
}

impl Core {
    fn hand_over(&mut self) -> String {
        let now = self.driver.transport.now();
        let held_until = self.driver.watcher.hold_reports_until();
        self.set_alarm(self.driver.watcher.poll_deadline().into_iter().chain(held_until).min(), now);
        if held_until.is_some() {
            return String::new();
        }
        let Driver { watcher, transport: HostTransport { host, .. }, .. } = &mut self.driver;
        for report in watcher.take_reports() {
            match report {
                Report::Note(what, detail) => host.note(what, &detail),
                Report::Fault(fault) => {
                    host.fault(fault.cause.into(), fault.http_status, &fault.detail, fault.retrying)
                }
            }
        }
        let progress = watcher.progress();
        self.has_given_objects = progress.loaded > 0;
        let time = |time: Option<Millis>| time.map(|time| time as f64);
        host.status(
            progress.state.into(),
            progress.attempt,
            progress.loaded as u32,
            progress.version,
            progress.is_polling,
            progress.has_more,
            progress.is_reconnecting,
            now as f64,
            time(progress.retry_at),
            time(progress.last_contact),
        );
        watcher.cache_mut().batch().take()
    }

    /// Each chunk moves the deadline on, and ringing early is harmless, so the timer is only ever
    /// brought forward.
    fn set_alarm(&mut self, deadline: Option<Millis>, now: Millis) {
        if deadline.is_none() || self.alarm.is_none() || deadline < self.alarm {
            self.alarm = deadline;
            self.driver
                .transport
                .host
                .alarm(deadline.map(|time| time.saturating_sub(now).min(MAX_DELAY) as f64));
        }
    }
}
