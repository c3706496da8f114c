//! Drives one watcher, whether or not the program is taking its events.
//!
//! The watcher judges a server by when its bytes arrive. If they were read only when the program
//! asked, a slow program would look like a dead server, and might never see a list end.

use super::api::Api;
use super::changes::Changes;
use super::config::Config;
use super::error::{Error, ErrorKind};
use super::event::{Event, Status};
use super::explain::Subject;
use super::fetch::Fetcher;
use super::page::{self, LOOK_INTERVAL, Page, PageEvent};
use crate::proto::{Cause, Millis, Query, Report, Settings, State, Watcher};
use crate::web::driver::Driver;
use futures_util::FutureExt;
use futures_util::task::AtomicWaker;
use gloo_timers::future::TimeoutFuture;
use serde_core::de::DeserializeOwned;
use std::cell::Cell;
use std::rc::Rc;
use std::task::Context;

/// A chunk can be megabytes long. Pieces bound the work between two looks at the clock.
const PIECE_BYTES: usize = 32 << 10;
/// After this much work, the page gets a turn to draw.
const WORK_SLICE: Millis = 20;

const UNREAD: &str =
    "the program takes events more slowly than they come. Do less for each, or narrow the watch.";

pub struct Task<K> {
    driver: Driver<Changes<K>, Rc<Fetcher>>,
    subject: Subject,
    stale_after: Millis,
    page: Page,
    piece: Vec<u8>,
    /// When it rings, and its timer.
    alarm: Option<(Millis, TimeoutFuture)>,
    /// The time spent since the alarm last rang.
    worked: Millis,
    /// The last fault since the watcher was `Live`.
    error: Option<Error>,
    /// The status of a program that has taken every event.
    status: Status,
    /// The program was not behind at this time: it had an empty queue, and evidence no older.
    caught_up: Millis,
    /// The watcher is suspended until the queue is empty.
    awaits_program: bool,
    /// Wakes the program.
    pub reader: AtomicWaker,
}

impl<K: DeserializeOwned> Task<K> {
    pub fn new(api: Api<K>, config: Config) -> Self {
        let subject = Subject::of(&api);
        let Api { client, resource, namespace, .. } = api;
        let query = Query {
            group: resource.group,
            version: resource.version,
            plural: resource.plural,
            namespace: namespace.unwrap_or_default(),
            label_selector: config.labels,
            field_selector: config.fields,
            managed_fields: config.managed_fields,
            ..Query::default()
        };
        let (seed, now) = (js_sys::Math::random().to_bits(), page::now());
        let settings = Settings { can_refresh: client.can_refresh(), seed, ..config.settings };
        let stale_after = settings.stale_after;
        let watcher =
            Watcher::new(query, settings, client.pacing.clone(), Changes::new(seed), String::new(), now);
        Self {
            driver: Driver::new(watcher, Rc::new(Fetcher { client, header_problem: Cell::default() })),
            subject,
            stale_after,
            page: Page::look(),
            piece: vec![0; PIECE_BYTES],
            alarm: None,
            worked: 0,
            error: None,
            status: Status::default(),
            caught_up: now,
            awaits_program: false,
            reader: AtomicWaker::new(),
        }
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn next_change(&mut self) -> Option<Event<K>> {
        self.driver.watcher.cache_mut().queue.pop_front()
    }

    /// Does all that can be done now, and arranges to be woken for the rest.
    pub fn run(&mut self, cx: &mut Context) {
        if self.alarm.take_if(|(_, timer)| timer.poll_unpin(cx).is_ready()).is_some() {
            self.worked = 0;
        }
        self.follow_page();
        self.driver.command(Watcher::handle_timeout);
        self.follow_program();

        let began = page::now();
        // A hidden page draws nothing, and its timers are a second late.
        let slice = if self.page.is_hidden { Millis::MAX } else { WORK_SLICE };
        let (earlier, mut now) = (self.worked, began);
        while self.worked < slice && self.driver.poll_step(cx, &mut self.piece).is_ready() {
            now = page::now();
            self.worked = earlier + (now - began);
        }

        let held_until = self.driver.watcher.hold_reports_until();
        if held_until.is_none() {
            self.update_status();
        }
        self.reader.wake();
        let deadlines = self.driver.watcher.poll_deadline().into_iter().chain(held_until);
        let deadline = deadlines.fold(now + LOOK_INTERVAL, Millis::min);
        self.set_alarm(cx, if self.worked < slice { deadline } else { now }, now);
    }

    fn follow_page(&mut self) {
        match self.page.look_again() {
            Some(PageEvent::Slept) if !self.awaits_program => {
                self.driver.command(Watcher::suspend);
                self.driver.command(Watcher::resume);
            }
            Some(PageEvent::NetworkChanged) => self.driver.command(Watcher::recheck),
            Some(PageEvent::Shown) => self.driver.command(Watcher::wake),
            _ => {}
        }
        self.driver.transport.client.pacing.set_hidden(self.page.is_hidden);
    }

    /// `Live` must hold for what the program has taken, and the queue must not grow without end. So
    /// the watcher waits for a program that is `stale_after` behind. A list is let finish.
    fn follow_program(&mut self) {
        let (watcher, now) = (&mut self.driver.watcher, page::now());
        if watcher.cache_mut().queue.is_empty() {
            let progress = watcher.progress();
            self.caught_up = progress.last_contact.filter(|_| progress.state == State::Live).unwrap_or(now);
            if std::mem::take(&mut self.awaits_program) {
                self.driver.command(Watcher::resume);
            }
        } else if self.is_program_behind() && !self.driver.watcher.is_listing() {
            self.awaits_program = true;
            self.driver.command(Watcher::suspend);
        }
    }

    fn is_program_behind(&self) -> bool {
        page::now() >= self.caught_up + self.stale_after
    }

    fn update_status(&mut self) {
        for report in self.driver.watcher.take_reports() {
            let Report::Fault(fault) = report else { continue };
            self.error = Some(match self.driver.transport.header_problem.take() {
                Some(words) if fault.cause == Cause::Network => {
                    self.subject.error(ErrorKind::Unauthorized, &words)
                }
                _ => self.subject.fault(&fault),
            });
        }
        let mut state = self.driver.watcher.progress().state;
        if state == State::Live {
            self.error = None;
        }
        let is_behind = self.awaits_program || self.is_program_behind();
        let misfits = &self.driver.watcher.cache_mut().misfits;
        let error = (self.error.clone())
            .or_else(|| self.subject.misfits(misfits, std::any::type_name::<K>()))
            .or_else(|| is_behind.then(|| self.subject.error(ErrorKind::Timeout, UNREAD)));
        if state == State::Live && error.is_some() {
            state = State::Stale;
        }
        self.status = Status { state, error };
    }

    /// Each chunk moves the deadline on, and ringing early is harmless, so it is only brought forward.
    fn set_alarm(&mut self, cx: &mut Context, deadline: Millis, now: Millis) {
        if self.alarm.as_ref().is_none_or(|(rings, _)| deadline < *rings) {
            let mut timer = TimeoutFuture::new(deadline.saturating_sub(now) as u32);
            // The first poll leaves the waker with it.
            _ = timer.poll_unpin(cx);
            self.alarm = Some((deadline, timer));
        }
    }
}
