//! The loop that runs one watcher: wait for one thing, handle it, deliver one batch.
//!
//! The loop owns the watcher, and everything else reaches it through a channel. So a listener may
//! call back into the library at any time, and nothing is ever borrowed twice.

use super::connection::{Connection, Input};
use super::host::Host;
use super::time::{self, Alarm};
use crate::proto::{Clock, Millis, Report, Watcher};
use crate::store::{Op, Store};
use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use std::cell::Cell;
use std::future::poll_fn;
use std::task::{Context, Poll};
use wasm_bindgen_futures::JsFuture;

/// How long all watchers together, listeners included, may work before the page gets a turn.
const TIME_BUDGET_MS: f64 = 12.0;

/// A crossing to JavaScript has a fixed cost. So while a list pours in, in chunks of at least the
/// first size, a batch below the second waits for the next chunk, but no longer than the delay.
const BULK_CHUNK_BYTES: usize = 16 << 10;
const BULK_BATCH_BYTES: usize = 64 << 10;
const BULK_DELAY: Millis = 10;

thread_local! {
    static TIME_SPENT_MS: Cell<f64> = const { Cell::new(0.0) };
}

#[derive(Clone, Copy)]
pub enum Command {
    Retry,
    Wake,
    Recheck,
    Suspend,
    Resume,
    Tick,
    Stop,
}

/// Dropping this stops the watcher.
pub struct Commands(UnboundedSender<Command>);

impl Commands {
    pub fn send(&self, command: Command) {
        let _ = self.0.unbounded_send(command);
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        self.send(Command::Stop);
    }
}

/// Runs a watcher that was made at time 0.
pub fn spawn(watcher: Watcher<Store>, host: Host) -> Commands {
    let (sender, commands) = mpsc::unbounded();
    let ticks = sender.clone();
    let alarm = Alarm::new(move || drop(ticks.unbounded_send(Command::Tick)));
    let driver = Driver { watcher, host, commands, alarm, clock: Clock::default(), connection: None };
    wasm_bindgen_futures::spawn_local(driver.run());
    let commands = Commands(sender);
    commands.send(Command::Tick);
    commands
}

enum Next {
    Command(Command),
    Input(Input),
}

struct Driver {
    watcher: Watcher<Store>,
    host: Host,
    commands: UnboundedReceiver<Command>,
    alarm: Alarm,
    clock: Clock,
    connection: Option<Connection>,
}

impl Driver {
    async fn run(mut self) {
        loop {
            let next = poll_fn(|cx| self.poll_next(cx)).await;
            let began = time::monotonic();
            let now = time::read(&mut self.clock);
            let bulk = matches!(&next, Next::Input(Input::Data(bytes)) if bytes.len() >= BULK_CHUNK_BYTES);
            match next {
                Next::Command(Command::Stop) => return,
                Next::Command(command) => self.handle_command(now, command),
                Next::Input(input) => self.handle_input(now, input),
            }
            if self.connection.as_ref().map(|connection| connection.ticket) != self.watcher.ticket() {
                self.connection = None;
            }
            if bulk && self.watcher.is_listing() && self.watcher.cache_mut().batch().size() < BULK_BATCH_BYTES
            {
                self.alarm.ring_by(Some(now + BULK_DELAY), now);
            } else {
                self.alarm.ring_by(self.watcher.poll_deadline(), now);
                self.deliver(now);
            }

            TIME_SPENT_MS.set(TIME_SPENT_MS.get() + time::monotonic() - began);
            if TIME_SPENT_MS.get() > TIME_BUDGET_MS {
                let _ = JsFuture::from(self.host.breathe()).await;
                TIME_SPENT_MS.set(0.0);
            }
        }
    }

    /// Commands come first, so that nothing is asked for after a listener has said stop.
    fn poll_next(&mut self, cx: &mut Context) -> Poll<Next> {
        if let Poll::Ready(command) = self.commands.poll_next_unpin(cx) {
            return Poll::Ready(Next::Command(command.unwrap_or(Command::Stop)));
        }
        if let (None, Some(ticket), Some(need)) =
            (&self.connection, self.watcher.ticket(), self.watcher.poll_need())
        {
            self.connection = Some(Connection::new(&self.host, ticket, need));
        }
        self.connection.as_mut().map_or(Poll::Pending, |connection| connection.poll(cx).map(Next::Input))
    }

    fn handle_command(&mut self, now: Millis, command: Command) {
        match command {
            Command::Retry => self.watcher.retry(now),
            Command::Wake => self.watcher.wake(now),
            Command::Recheck => self.watcher.recheck(now),
            Command::Suspend => self.watcher.suspend(now),
            Command::Resume => self.watcher.resume(now),
            Command::Tick | Command::Stop => self.watcher.handle_timeout(now),
        }
        // The timer has fired, or may have stood still during a sleep.
        self.alarm.clear();
    }

    fn handle_input(&mut self, now: Millis, input: Input) {
        match input {
            Input::Lane(lane) => {
                if let (Some(request), Some(connection)) =
                    (self.watcher.start(now, lane), &mut self.connection)
                {
                    connection.send(lane, &request);
                }
            }
            Input::Response(response) => self.watcher.handle_response(now, response),
            Input::Data(bytes) => self.watcher.handle_data(now, &bytes),
            Input::End => self.watcher.handle_end(now),
            Input::Failure => self.watcher.handle_failure(now),
        }
    }

    fn deliver(&mut self, now: Millis) {
        let mut batch = std::mem::take(self.watcher.cache_mut().batch());
        for report in self.watcher.take_reports() {
            match report {
                Report::Note(what, detail) => batch.record(Op::Note).text(what).text(&detail),
                Report::Fault(fault) => (batch.record(Op::Fault))
                    .number(Some(fault.cause as u64))
                    .number(Some(fault.http_status.into()))
                    .text(&fault.detail)
                    .number(Some(fault.retrying.into())),
            };
        }
        let progress = self.watcher.progress();
        (batch.record(Op::Progress))
            .number(Some(progress.state as u64))
            .number(Some(progress.attempt.into()))
            .number(Some(progress.loaded as u64))
            .text(progress.version)
            .number(Some(now))
            .number(progress.retry_at)
            .number(progress.last_contact);
        self.host.deliver(&batch.take());
    }
}
