//! One run: a storm of faults while objects churn, then a calm in which all must come right.

use crate::client::{Client, Snapshot};
use crate::cluster::{Cluster, EPOCH, NAMES, View};
use crate::faults::FAULTS;
use crate::freshness::Freshness;
use crate::link::Link;
use crate::network::{Connection, Damage, Obstacle, REPLAYED_EACH_MS};
use crate::pace::Pace;
use crate::page::Page;
use crate::servers::Servers;
use crate::setup::{Kind, Quirk, Selector, Setup, pick};
use crate::{Time, Verdict, Violation};
use fastrand::Rng;
use kubetide::proto::{Cause, Form, Lane, Watcher};
use std::cell::RefCell;
use std::rc::Rc;

pub const EARLY_PAGE: &str = "a page asked for early";
pub const BEHIND: &str = "a watch that fell behind";
pub const EARLY_PROBE: &str = "a probe beside a watch";
const PROBE: &str = "a probe without the selectors";
const CACHE_PROBE: &str = "a probe of a watch cache";
const BLIND: &str = "a cut-off server that no answer gave away";
const SILENT_REPLAY: &str = "a replay that outlasts its watch";
const REFUSED_WAY: &str = "a refused way of asking";
const LATER_PAGE: &str = "a later page";
const CHECK: &str = "a list of one object";
const WEBSOCKET: &str = "a WebSocket watch";
const DOORBELL: &str = "a WebSocket as a doorbell";
const TURN: &str = "a watch that takes turns";
const ESCAPE: &str = "a restore that stayed hidden to the end";
#[cfg(test)]
pub const PATHS: [&str; 12] = [
    EARLY_PAGE,
    BEHIND,
    EARLY_PROBE,
    PROBE,
    CACHE_PROBE,
    SILENT_REPLAY,
    REFUSED_WAY,
    LATER_PAGE,
    CHECK,
    WEBSOCKET,
    DOORBELL,
    TURN,
];

macro_rules! trace {
    ($world:expr, $($text:tt)*) => {
        if $world.is_traced {
            println!("{:>9.3}  {}", $world.now as f64 / 1000.0, format_args!($($text)*))
        }
    };
}
pub(crate) use trace;

pub struct Weather {
    pub obstacle: Obstacle,
    pub until: Time,
    pub watches_only: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Due {
    Server,
    Request,
    NextPageRequest,
    ProbeRequest,
    OldWatchesEnd,
    Write,
    CrdBack,
    WakeUp,
    Resume,
    Arrival,
    ProbeArrival,
    Alarm,
    Limit,
}

pub struct World {
    pub now: Time,
    pub rng: Rng,
    pub setup: Setup,
    pub cluster: Cluster,
    pub client: Client,
    pub page: Page,
    pub connection: Option<Connection>,
    pub next_page: Option<Connection>,
    pub probe: Option<Connection>,
    pub servers: Servers,
    /// How many watches in a row a cut-off server has served.
    pub blind_watches: u32,
    pub old_watches_end_at: Option<Time>,
    pub link: Rc<RefCell<Link>>,
    pub snapshot: Option<Snapshot>,
    pub needs_delivery: bool,

    pub weather: Option<Weather>,
    pub sockets_blocked_until: Time,
    pub lanes_busy_until: Time,
    /// Until then, objects that the query leaves out are written once a millisecond.
    pub other_writes_until: Time,
    pub tokens_to_expire: u32,
    pub crd_back_at: Option<Time>,
    pub resume_at: Option<Time>,
    /// When the machine wakes, and how long it will have slept.
    pub wake_at: Option<(Time, Time)>,
    pub next_write: Option<Time>,
    /// The time between writes, and until when, in place of the setup's.
    quick_writes: (Time, Time),

    pub freshness: Freshness,
    pub pace: Pace,
    /// The faults and the paths that this run has met.
    pub met: Vec<&'static str>,
    /// The cause of each fault that the client reported.
    pub faults: Vec<Cause>,
    /// The lists that the server has begun, and the revisions that it has replayed from etcd.
    pub lists: u32,
    pub requests: u32,
    pub replayed: u64,
    pub list_began: Time,
    pub longest_list: Time,
    pub is_traced: bool,
}

impl World {
    pub fn new(seed: u64, is_traced: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self::with(Setup::new(&mut rng), rng, is_traced)
    }

    pub fn with(setup: Setup, rng: Rng, is_traced: bool) -> Self {
        Self {
            now: 0,
            rng,
            cluster: Cluster::new(&setup),
            client: Client::new(&setup, &Snapshot::default(), 0),
            servers: Servers::new(setup.routing, setup.is_old_server),
            page: Page::of(&setup),
            setup,
            connection: None,
            next_page: None,
            probe: None,
            blind_watches: 0,
            old_watches_end_at: None,
            link: Rc::default(),
            snapshot: None,
            needs_delivery: false,
            weather: None,
            sockets_blocked_until: 0,
            lanes_busy_until: 0,
            other_writes_until: 0,
            tokens_to_expire: 0,
            crd_back_at: None,
            resume_at: None,
            wake_at: None,
            next_write: Some(0),
            quick_writes: (0, 0),
            freshness: Freshness::default(),
            pace: Pace::default(),
            met: Vec::new(),
            faults: Vec::new(),
            lists: 0,
            requests: 0,
            replayed: 0,
            list_began: 0,
            longest_list: 0,
            is_traced,
        }
    }

    pub fn run(&mut self) -> Verdict {
        trace!(self, "{:?}", self.setup);
        (0..self.rng.u8(..10)).for_each(|_| self.write());
        self.cluster.take_backup();
        for _ in 0..self.rng.u8(1..=8) {
            self.await_next_fault()?;
            self.inject()?;
        }
        self.calm()?;
        self.stop()
    }

    /// A fault comes after a time, or after a few steps: that finds the moments inside a recovery.
    fn await_next_fault(&mut self) -> Verdict {
        let limit = self.now + self.rng.u64(..self.setup.settings.stale_after * 3 / 2);
        let mut steps = if self.rng.bool() { self.rng.u32(..12) } else { u32::MAX };
        while (steps > 0 && self.now < limit) || self.wake_at.is_some() {
            self.step(if self.wake_at.is_some() { Time::MAX } else { limit })?;
            steps = steps.saturating_sub(1);
        }
        Ok(())
    }

    fn inject(&mut self) -> Verdict {
        match self.rng.u8(..8) {
            0 => self.cluster.take_backup(),
            1 => self.take_snapshot(),
            _ => {}
        }
        let (name, fault) = pick(&mut self.rng, FAULTS);
        trace!(self, "FAULT: {name}");
        self.meet(name);
        fault(self);
        self.settle()
    }

    /// The faults run out, and the writes stop. The client must become right, and stay live.
    fn calm(&mut self) -> Verdict {
        let settings = self.setup.settings.clone();
        let stale_after = settings.stale_after;
        let ends = [
            Some(self.other_writes_until),
            self.link.borrow().limited_until(),
            self.crd_back_at,
            self.servers.cut_until(),
            self.resume_at,
            self.wake_at.map(|(time, _)| time),
        ];
        let ends = ends.into_iter().chain([self.weather.as_ref().map(|weather| weather.until)]).flatten();
        let calm_at =
            ends.fold(self.now.max(self.lanes_busy_until).max(self.sockets_blocked_until), Time::max);
        let last_write = calm_at + pick(&mut self.rng, &[0, 0, stale_after]);
        while self.now < last_write || self.wake_at.is_some() {
            self.step(last_write)?;
        }
        trace!(self, "CALM");
        (self.next_write, self.tokens_to_expire) = (None, 0);
        if let Some(connection) = &mut self.connection {
            (connection.damage, connection.trickle) = (None, 0);
        }
        // One hung request, the pause after a slow list, a few longest waits, and a resync.
        let patience =
            settings.connect_timeout + 7 * self.longest_list + 3 * (settings.backoff.max + stale_after);
        let deadline = self.now + patience + settings.resync.unwrap_or(0) + stale_after;
        let mut right_since = None;
        while self.now < deadline {
            let is_current = self.is_current();
            let is_excused = self.freshness.is_hidden() && settings.resync.is_none();
            let is_right = self.client.live_since.is_some() && (is_current || is_excused);
            right_since = right_since.or(Some(self.now)).filter(|_| is_right);
            if right_since.is_some_and(|since| self.now >= since + stale_after) {
                if !is_current {
                    self.meet(ESCAPE);
                }
                return Ok(());
            }
            self.step(right_since.map_or(deadline, |since| since + stale_after))?;
        }
        let (state, shown, held) =
            (self.client.watcher.progress().state, &self.page.shown, self.cluster.view());
        let detail = format!("{state:?} with {}; the cluster holds {}", describe(shown), describe(held));
        Err(Violation("the cache converges", detail))
    }

    pub fn is_current(&self) -> bool {
        self.page.shown == *self.cluster.view()
            && self.page.shown_schemas.iter().flatten().all(|number| *number == self.cluster.schema.number)
    }

    fn stop(&mut self) -> Verdict {
        self.resume_at = Some(Time::MAX);
        self.command(Watcher::suspend);
        self.settle()?;
        let server = &self.cluster.server;
        if self.connection.is_some()
            || self.probe.is_some()
            || self.client.alarm.is_some()
            || server.open_bodies() > 0
        {
            return Err(Violation("nothing is left open", format!("{} responses", server.open_bodies())));
        }
        Ok(())
    }

    /// Goes on to the next thing that is due, but not past `limit`.
    pub fn step(&mut self, limit: Time) -> Verdict {
        let is_awake = self.wake_at.is_none();
        let connection = self.connection.as_ref();
        let due = [
            (self.cluster.server.deadline().map(|time| time - EPOCH), Due::Server),
            (connection.and_then(|connection| connection.reaches_at), Due::Request),
            (self.next_page.as_ref().and_then(|connection| connection.reaches_at), Due::NextPageRequest),
            (self.probe.as_ref().and_then(|probe| probe.reaches_at), Due::ProbeRequest),
            (self.old_watches_end_at, Due::OldWatchesEnd),
            (self.next_write, Due::Write),
            (self.crd_back_at, Due::CrdBack),
            (self.wake_at.map(|(time, _)| time), Due::WakeUp),
            (self.resume_at.filter(|_| is_awake), Due::Resume),
            (connection.and_then(Connection::next_arrival).filter(|_| is_awake), Due::Arrival),
            (self.probe.as_ref().and_then(Connection::next_arrival).filter(|_| is_awake), Due::ProbeArrival),
            (self.client.alarm.filter(|_| is_awake), Due::Alarm),
        ];
        let due = due.into_iter().filter_map(|(time, due)| Some((time?, due))).chain([(limit, Due::Limit)]);
        let (time, due) = due.min_by_key(|(time, _)| *time).unwrap();
        self.cluster.server.skip_revisions(time.min(self.other_writes_until).saturating_sub(self.now));
        self.now = self.now.max(time);
        // A sleeping page shows nothing to anyone.
        if is_awake {
            self.check_freshness()?;
        }
        match due {
            Due::Server => self.cluster.server.tick(EPOCH + self.now),
            Due::Request => self.connection = self.connection.take().map(|connection| self.serve(connection)),
            Due::NextPageRequest => {
                self.next_page = self.next_page.take().map(|connection| self.serve(connection))
            }
            Due::ProbeRequest => self.probe = self.probe.take().map(|probe| self.serve(probe)),
            Due::OldWatchesEnd => self.end_old_watches(),
            Due::Write => {
                self.write();
                let asleep_for = self.wake_at.map_or(0, |(_, length)| length);
                let (quick_gap, quick_until) = self.quick_writes;
                let gap = if self.now < quick_until { quick_gap } else { self.setup.write_gap };
                self.next_write = Some(self.now + self.rng.u64(..2 * gap.max(asleep_for / 6)));
            }
            Due::CrdBack => self.crd_back_at.take().into_iter().for_each(|now| self.cluster.install_crd(now)),
            Due::WakeUp => self.wake_at.take().into_iter().for_each(|(_, slept)| self.wake_up(slept)),
            Due::Resume => self.resume_at.take().into_iter().for_each(|_| self.command(Watcher::resume)),
            Due::Arrival => self.receive()?,
            Due::ProbeArrival => self.receive_probe(),
            Due::Alarm => self.tick(),
            Due::Limit => {}
        }
        self.settle()
    }

    fn settle(&mut self) -> Verdict {
        if !self.cluster.server.take_woken().is_empty()
            && let Some(connection) = &mut self.connection
        {
            let lens = self.servers.lens(connection.server, self.cluster.last_write, self.now);
            connection.pump(&mut self.cluster.server, lens, &mut self.rng, self.now);
        }
        if std::mem::take(&mut self.needs_delivery) { self.deliver() } else { Ok(()) }
    }

    fn end_old_watches(&mut self) {
        self.old_watches_end_at = None;
        let is_old =
            |open: &&mut Connection| open.ends_at.is_some() && open.schema != self.cluster.schema.number;
        if let Some(watch) = self.connection.as_mut().filter(is_old) {
            watch.suffer(Damage::Close, &mut self.rng, self.now);
        }
    }

    pub fn write_quickly(&mut self, gap: Time, until: Time) {
        (self.quick_writes, self.next_write) = ((gap, until), Some(self.now));
    }

    pub fn write(&mut self) {
        self.cluster.churn(&mut self.rng, self.now);
        trace!(
            self,
            "the cluster, at {}, holds {}",
            self.cluster.server.revision(),
            describe(self.cluster.view())
        );
    }

    /// The request has crossed the network.
    fn serve(&mut self, mut connection: Connection) -> Connection {
        connection.reaches_at = None;
        self.requests += 1;
        let applies = |weather: &&Weather| {
            self.now < weather.until && (!weather.watches_only || connection.asks("watch=1"))
        };
        let is_blocked = connection.lane == Lane::Socket && self.now < self.sockets_blocked_until;
        let obstacle = self.weather.as_ref().filter(applies).map(|weather| weather.obstacle);
        match obstacle.or(is_blocked.then_some(Obstacle::Unreachable)).or_else(|| self.quirk(&connection)) {
            Some(obstacle) => connection.meet(obstacle, &mut self.rng, self.now),
            None => self.reach_server(&mut connection),
        }
        connection
    }

    fn reach_server(&mut self, connection: &mut Connection) {
        let (is_watch, schema) = (connection.asks("watch=1"), self.cluster.schema);
        (connection.server, connection.schema) = (self.servers.route(is_watch, &mut self.rng), schema.number);
        let lens = self.servers.lens(connection.server, self.cluster.last_write, self.now);
        let is_cut_off = lens.frozen_at.is_some();
        trace!(self, "(server {}{})", connection.server, if is_cut_off { ", cut off" } else { "" });
        if is_watch {
            self.blind_watches = if is_cut_off { self.blind_watches + 1 } else { 0 };
        }
        let is_blind = is_cut_off
            && (connection.is_cache_probe()
                || is_watch && self.blind_watches > 1 && !self.setup.has_bookmarks());
        if is_blind && self.servers.is_cut_masked() {
            self.meet(BLIND);
            self.freshness.excuse(self.now);
        }

        if connection.is_cache_probe() {
            self.meet(CACHE_PROBE);
            connection.answer_from_cache(lens.cache_version.max(1), &mut self.rng, self.now);
        } else if is_cut_off && !is_watch {
            connection.meet(Obstacle::Blackhole, &mut self.rng, self.now);
        } else if is_watch && connection.parameter("resourceVersion") < Some(schema.first_revision) {
            connection.meet(Obstacle::Status(410, None), &mut self.rng, self.now);
        } else {
            if !is_watch {
                self.servers.served_list(connection.server, self.cluster.server.revision());
            }
            self.note_request(connection);
            self.replay_from_etcd(connection);
            connection.ask_server(
                &mut self.cluster.server,
                self.setup.page_size,
                lens,
                &mut self.rng,
                self.now,
            );
        }
    }

    fn quirk(&mut self, connection: &Connection) -> Option<Obstacle> {
        let status = match self.setup.quirk? {
            Quirk::RefusesLimit if connection.asks("limit=") => 400,
            Quirk::RefusesBookmarks if connection.asks("allowWatchBookmarks") => 405,
            Quirk::NeedsSelector
                if self.setup.selector != Selector::None && !connection.asks("Selector=") =>
            {
                403
            }
            _ => return None,
        };
        self.meet(REFUSED_WAY);
        Some(Obstacle::RefusedWay(status))
    }

    /// With no watch cache, the server replays every revision since a watch's version. With a
    /// selector, the watch is silent meanwhile.
    fn replay_from_etcd(&mut self, connection: &mut Connection) {
        let is_event = self.setup.kind == Kind::Event;
        let Some(from) = connection.parameter("resourceVersion").filter(|_| is_event) else { return };
        let revisions = self.cluster.server.revision().saturating_sub(from);
        let most = connection.parameter("timeoutSeconds").unwrap_or(0) * 1000 * REPLAYED_EACH_MS;
        connection.replay = Some((from, self.now)).filter(|_| self.setup.selector != Selector::None);
        self.replayed += revisions.min(most);
        if revisions > most && connection.replay.is_some() {
            self.meet(SILENT_REPLAY);
        }
    }

    fn note_request(&mut self, connection: &Connection) {
        let version = self.client.watcher.progress().version.parse().unwrap_or(0);
        if connection.is_small_list()
            && self.setup.selector != Selector::None
            && !connection.asks("Selector=")
        {
            self.freshness.probe_served(&self.cluster, version);
            self.meet(PROBE);
        } else if connection.is_small_list() {
            self.freshness.check_served(&self.setup, &self.cluster, &self.page, version);
            self.meet(CHECK);
        } else if connection.asks("&resourceVersion=") {
            match connection.lane {
                Lane::Socket => self.meet(if self.setup.form == Form::Object { WEBSOCKET } else { DOORBELL }),
                Lane::Turn => self.meet(TURN),
                Lane::Stream => {}
            }
        } else if connection.asks("continue=") {
            self.meet(LATER_PAGE);
            if self.tokens_to_expire > 0 {
                self.tokens_to_expire -= 1;
                self.cluster.server.compact();
            }
        } else {
            self.freshness.list_served();
            (self.lists, self.list_began) = (self.lists + 1, self.now);
        }
        if self.freshness.is_hidden() {
            trace!(self, "(the restore is hidden from the client)");
        }
    }

    pub fn meet(&mut self, name: &'static str) {
        if !self.met.contains(&name) {
            self.met.push(name);
        }
    }
}

/// Such as `[a/p#3@17]`: the name, the uid and the version of each object.
pub fn describe(view: &View) -> String {
    let named = NAMES.iter().zip(view).filter_map(|((namespace, name), item)| {
        item.map(|item| format!("{namespace}/{name}#{}@{}", item.uid, item.version))
    });
    format!("[{}]", named.collect::<Vec<_>>().join(" "))
}
