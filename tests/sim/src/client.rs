//! Drives the real watcher as `src/web/driver.rs` does, and checks it after every step.

use crate::cluster::{NAMES, View};
use crate::network::{Arrival, Connection, Input, Obstacle};
use crate::pace::Pace;
use crate::page::{Page, Schemas};
use crate::setup::{Lanes, Setup, pick};
use crate::world::{BEHIND, EARLY_PAGE, EARLY_PROBE, World, describe, trace};
use crate::{Time, Verdict, Violation};
use kubetide::proto::{Cache, Cause, Clock, Lane, Millis, Need, Pacing, Report, State, Watcher};
use kubetide::store::Store;

/// Having been live for this long resets the backoff.
const SETTLED_AFTER: Time = 5000;
/// A watch that ends at most this much sooner than asked looks on time.
const ON_TIME_SLACK: Time = 250;
/// The library notices a sleep of this length. It then suspends its watches, and resumes them.
const NOTICED_SLEEP: Time = 5000;

pub struct Client {
    pub watcher: Watcher<Store>,
    clock: Clock,
    /// What the wall clock and the monotonic one are ahead of true time.
    skew: [i64; 2],
    /// When its timer fires.
    pub alarm: Option<Time>,
    pub live_since: Option<Time>,
    /// When the last request was made.
    asked: Time,
    /// How long the last input was on its way.
    transit: Time,
}

/// A cache, and the version to resume from.
#[derive(Clone, Default)]
pub struct Snapshot {
    cache: View,
    schemas: Schemas,
    version: String,
    /// How many restores came before it, unless it was already wrong.
    era: Option<u32>,
}

impl Client {
    pub fn new(setup: &Setup, snapshot: &Snapshot, now: Time) -> Self {
        let mut store = Store::new(setup.settings.seed);
        for ((namespace, name), item) in NAMES.iter().zip(snapshot.cache) {
            item.inspect(|item| store.restore(namespace, name, &item.uid.to_string()));
        }
        let pacing = Pacing::default();
        pacing.set_hidden(setup.is_hidden);
        let watcher =
            Watcher::new(setup.query(), setup.settings.clone(), pacing, store, snapshot.version.clone(), 0);
        let clock = Clock::default();
        Self { watcher, clock, skew: [0; 2], alarm: Some(now), live_since: None, asked: now, transit: 0 }
    }

    fn time(&mut self, now: Time) -> Millis {
        self.clock.read(now as i64 + self.skew[0], now as i64 + self.skew[1])
    }
}

impl World {
    /// Something that the page asks for. It may skip a backoff.
    pub fn command(&mut self, command: fn(&mut Watcher<Store>, Millis)) {
        self.pace.forgive_backoff();
        command_at(&mut self.client, command, self.now);
        self.needs_delivery = true;
    }

    pub fn tick(&mut self) {
        command_at(&mut self.client, Watcher::handle_timeout, self.now);
        self.needs_delivery = true;
    }

    pub fn sleep(&mut self, length: Time) {
        self.wake_at = Some((self.now + length, length));
        // On some systems the monotonic clock stands still meanwhile.
        self.client.time(self.now);
        self.client.skew[1] -= pick(&mut self.rng, &[0, length as i64]);
    }

    pub fn wake_up(&mut self, slept: Time) {
        trace!(self, "the machine wakes after {slept} ms");
        // A hidden tab may not notice.
        if slept > NOTICED_SLEEP && self.rng.bool() && self.resume_at.is_none() {
            self.command(Watcher::suspend);
            self.command(Watcher::resume);
        } else {
            self.tick();
        }
    }

    pub fn jump_clock(&mut self, jump: i64) {
        self.client.skew[0] += jump;
        if jump > 0 {
            self.pace.progress();
            self.pace.forgive_backoff();
            self.pace.forgive_retry_after();
        }
        self.tick();
    }

    pub fn take_snapshot(&mut self) {
        let version = self.client.watcher.progress().version.into();
        let era = (!self.freshness.has_diverged()).then_some(self.cluster.era);
        self.snapshot = Some(Snapshot { cache: self.page.cache, schemas: self.page.schemas, version, era });
    }

    /// Starts a new watcher from the present state, or from one saved earlier.
    pub fn reload(&mut self) {
        if self.snapshot.is_none() || self.rng.bool() {
            self.take_snapshot();
        }
        let snapshot = self.snapshot.clone().unwrap_or_default();
        self.hang_up();
        if snapshot.era != Some(self.cluster.era) {
            self.freshness.cluster_went_back(self.now);
        }
        self.client = Client::new(&self.setup, &snapshot, self.now);
        self.page = Page::restored(&self.setup, snapshot.cache, snapshot.schemas);
        (self.pace, self.resume_at) = (Pace::default(), None);
        self.tick();
    }

    pub fn hang_up(&mut self) {
        for connection in
            [self.connection.take(), self.next_page.take(), self.probe.take()].into_iter().flatten()
        {
            connection.hang_up(&mut self.cluster.server, self.now);
        }
    }

    pub fn receive(&mut self) -> Verdict {
        let Some(connection) = &mut self.connection else { return Ok(()) };
        let Some(Arrival { sent, input, .. }) = connection.inbox.pop_front() else { return Ok(()) };
        connection.delayed_until = self.now + connection.trickle;
        self.client.transit = self.now - sent;
        self.needs_delivery = true;
        let now = self.client.time(self.now);
        // A deadline that has passed comes first, and may end the connection unread.
        self.client.watcher.handle_timeout(now);
        if self.client.watcher.ticket() != Some(connection.ticket) {
            return Ok(());
        }
        self.observe(&input);
        match input {
            Input::Lane(lane) => return self.start(now, lane),
            Input::Head(head) => self.client.watcher.handle_response(now, head),
            Input::Data(bytes) => self.client.watcher.handle_data(now, &bytes),
            Input::End => self.client.watcher.handle_end(now),
            Input::Failure => self.client.watcher.handle_failure(now),
        }
        Ok(())
    }

    pub fn receive_probe(&mut self) {
        let Some(probe) = &mut self.probe else { return };
        let Some(Arrival { input, .. }) = probe.inbox.pop_front() else { return };
        self.needs_delivery = true;
        let now = self.client.time(self.now);
        let watcher = &mut self.client.watcher;
        match input {
            Input::Lane(_) => {
                probe.request = watcher.start_probe(now);
                probe.reaches_at =
                    probe.request.is_some().then(|| self.now + self.rng.u64(1..=self.setup.latency));
                trace!(self, "> a probe, beside the watch");
                self.meet(EARLY_PROBE);
            }
            Input::Head(head) => {
                head.retry_after.inspect(|wait| self.pace.retry_after(self.now + wait));
                watcher.handle_probe_response(now, head);
            }
            Input::Data(bytes) => watcher.handle_probe_data(now, &bytes),
            Input::End => watcher.handle_probe_end(now),
            Input::Failure => watcher.handle_probe_failure(now),
        }
    }

    fn mind_probe(&mut self) {
        let ticket = self.client.watcher.probe_ticket();
        if self.probe.as_ref().map(|probe| probe.ticket) != ticket {
            let next = ticket.map(|ticket| self.queue_for_lane(ticket, Need::default()));
            if let Some(last) = std::mem::replace(&mut self.probe, next) {
                last.hang_up(&mut self.cluster.server, self.now);
            }
        }
    }

    /// Tells the checks what the client is about to learn.
    fn observe(&mut self, input: &Input) {
        let Some(connection) = &mut self.connection else { return };
        let (now, backoff) = (self.now, &self.setup.settings.backoff);
        let is_on_time = connection.ends_at.is_some_and(|end| now + ON_TIME_SLACK >= end);
        let is_watch = connection.asks("watch=1");
        let seconds = connection.parameter("timeoutSeconds");
        let looks_on_time =
            seconds.is_some_and(|seconds| now + ON_TIME_SLACK >= self.client.asked + seconds * 1000);
        let works = match input {
            Input::Data(_) => connection.ends_at.is_some() && connection.obstacle.is_none(),
            Input::End => is_on_time || (is_watch && self.client.transit > ON_TIME_SLACK),
            Input::Failure => connection.lane == Lane::Socket && looks_on_time,
            _ => false,
        };
        if connection.obstacle.is_none()
            && !is_watch
            && !connection.is_small_list()
            && matches!(input, Input::Data(_))
        {
            self.longest_list = self.longest_list.max(now - self.list_began);
        }
        if works {
            self.pace.progress();
        }
        match input {
            Input::Lane(_) => {}
            Input::Head(head) => {
                trace!(self, "< {}{}", head.status, if head.html { " HTML" } else { "" });
                head.retry_after.inspect(|wait| self.pace.retry_after(now + wait));
                // A 403 for a probe, which has no selectors, may be followed at once by a check.
                let is_way = matches!(connection.obstacle, Some(Obstacle::RefusedWay(_)))
                    || head.status == 403
                        && (connection.is_cache_probe()
                            || connection.is_small_list() && !connection.asks("Selector="));
                if connection.obstacle.is_some() {
                    self.pace.setback(now);
                }
                connection.is_refused = !is_way && (head.html || matches!(head.status, 403 | 429 | 502..));
                if head.html && head.status == 200 {
                    self.pace.failure(backoff, now);
                }
            }
            Input::Data(bytes) => {
                trace!(self, "< {} bytes, sent {} ms ago", bytes.len(), self.client.transit)
            }
            Input::End => {
                trace!(self, "< end");
                if connection.is_refused {
                    self.pace.failure(backoff, now);
                }
                if looks_on_time && !connection.timed_out {
                    self.freshness.mislead_until(now);
                }
            }
            Input::Failure => {
                trace!(self, "< the connection failed");
                if connection.lane == Lane::Socket && looks_on_time && !connection.timed_out {
                    self.freshness.mislead_until(now);
                }
                if connection.lane != Lane::Socket && connection.obstacle == Some(Obstacle::Unreachable) {
                    self.pace.failure(backoff, now);
                }
            }
        }
    }

    fn start(&mut self, now: Millis, lane: Lane) -> Verdict {
        let Some((request, connection)) = self.client.watcher.start(now, lane).zip(self.connection.as_mut())
        else {
            return Ok(());
        };
        trace!(self, "> {lane:?} {}", request.target.split_once('?').unwrap_or_default().1);
        self.client.asked = self.now;
        connection.request = Some(request);
        connection.reaches_at = Some(self.now + self.rng.u64(1..=self.setup.latency));
        self.pace.request(&self.setup.settings.backoff, self.now)
    }

    /// What the driver does after each step: mind the connection and the timer, and hand over a batch.
    pub fn deliver(&mut self) -> Verdict {
        let (ticket, need) = (self.client.watcher.ticket(), self.client.watcher.poll_need());
        if self.connection.as_ref().map(|connection| connection.ticket) != ticket {
            let next_page = self.next_page.take_if(|next| Some(next.ticket) == ticket);
            self.hang_up();
            self.connection = next_page
                .or_else(|| ticket.zip(need).map(|(ticket, need)| self.queue_for_lane(ticket, need)));
        }
        self.ask_for_next_page();
        self.mind_probe();
        let (now, late) = (self.client.time(self.now), self.rng.u64(..10));
        self.client.alarm =
            self.client.watcher.poll_deadline().map(|due| self.now + due.saturating_sub(now) + late);
        for report in self.client.watcher.take_reports() {
            trace!(self, "{report:?}");
            if let Report::Fault(fault) = report {
                self.faults.push(fault.cause);
                if fault.cause == Cause::Behind {
                    self.meet(BEHIND);
                }
            }
        }
        let shown = self.page.shown;
        self.replay_batch()?;
        if self.page.shown != shown {
            self.freshness.view_changed();
            trace!(self, "the page shows {}", describe(&self.page.shown));
        }
        self.read_status()
    }

    /// The lane for it may come at once, or only after the page before it has ended.
    fn ask_for_next_page(&mut self) {
        let Some(ticket) = self.client.watcher.next_page_ticket().filter(|_| self.next_page.is_none()) else {
            return;
        };
        let mut connection = self.queue_for_lane(ticket, Need::PAGE);
        if connection.next_arrival() <= Some(self.now) {
            trace!(self, "> the next page, early");
            self.meet(EARLY_PAGE);
            connection.inbox.clear();
            connection.request = self.client.watcher.start_next_page(connection.lane);
            connection.reaches_at = Some(self.now + self.rng.u64(1..=self.setup.latency));
        }
        self.next_page = Some(connection);
    }

    fn queue_for_lane(&mut self, ticket: u32, need: Need) -> Connection {
        let lanes = match self.setup.lanes {
            Lanes::Changing => pick(&mut self.rng, &[Lanes::Streams, Lanes::Sockets, Lanes::Turns]),
            fixed => fixed,
        };
        let (lane, wait) = match lanes {
            Lanes::Streams => (Lane::Stream, 0),
            Lanes::Sockets if need.socket => (Lane::Socket, 0),
            Lanes::Sockets => (Lane::Turn, self.rng.u64(..50)),
            _ => (Lane::Turn, self.rng.u64(..self.setup.settings.stale_after / 8)),
        };
        Connection::new(
            ticket,
            lane,
            (self.now + wait).max(self.lanes_busy_until),
            &self.setup,
            self.link.clone(),
        )
    }

    fn replay_batch(&mut self) -> Verdict {
        let batch = self.client.watcher.cache_mut().batch().take();
        if batch == "[]" {
            return Ok(());
        }
        let (lists, has_diverged) = (self.page.lists_ended, self.freshness.has_diverged());
        self.page.replay(&batch, !has_diverged)?;
        if has_diverged {
            self.page.newest.clear();
        }
        if self.page.lists_ended != lists {
            self.freshness.list_ended();
        }
        let (replayed, cached) =
            (self.page.cache.iter().flatten().count(), self.client.watcher.cache_mut().count());
        if replayed != cached {
            return Err(Violation(
                "events are lawful",
                format!("they give {replayed} objects; the store has {cached}"),
            ));
        }
        Ok(())
    }

    fn read_status(&mut self) -> Verdict {
        let progress = self.client.watcher.progress();
        let state = progress.state;
        let was_live = self.client.live_since.is_some();
        if self.client.live_since.is_some_and(|since| self.now - since >= SETTLED_AFTER) {
            self.pace.progress();
        }
        if was_live != (state == State::Live) {
            trace!(self, "{state:?}, at version {:?}", progress.version);
            self.client.live_since = (!was_live).then_some(self.now);
        }
        let is_idle = self.connection.is_none() && self.client.alarm.is_none() && self.resume_at.is_none();
        if state == State::Failed || is_idle {
            return Err(Violation("the cache converges", format!("the watcher gave up, as {state:?}")));
        }
        if self.setup.is_table() && !self.page.has_columns && self.page.shown != View::default() {
            return Err(Violation("events are lawful", "a table has rows and no columns".into()));
        }
        self.check_freshness()
    }

    pub fn check_freshness(&mut self) -> Verdict {
        if self.client.live_since.is_none() {
            return Ok(());
        }
        self.freshness.check(&self.setup, &self.cluster, &self.page, self.now)
    }
}

fn command_at(client: &mut Client, command: fn(&mut Watcher<Store>, Millis), now: Time) {
    let now = client.time(now);
    command(&mut client.watcher, now);
}
