//! The state machine that keeps one collection's cache current.
//!
//! The watcher is in one `Stage` and one `Phase`, each of which owns its data. Its other fields are
//! parts that own one invariant each. These files hold its transitions: `requests` (what to ask
//! next), `replies` (what an answer means), `evidence` (what it proves), `probing` (the request beside
//! a watch), `recovery` (what a failure means) and `timeouts`.

mod confirmation;
mod dialect;
mod evidence;
mod exchange;
mod following;
mod freshness;
mod listing;
mod pacing;
mod polling;
mod probing;
mod recovery;
mod replies;
mod requests;
mod retry;
mod rewind;
mod sockets;
mod timeouts;
mod verification;

pub use pacing::Pacing;

use super::backoff::BackoffSettings;
use super::cache::Cache;
use super::clock::Millis;
use super::object::{Decoder, Limits};
use super::report::{Progress, Report, State};
use super::request::{Need, Query};
use super::version;
use confirmation::Confirmation;
use dialect::Dialect;
use exchange::{Ending, Exchange, Purpose};
use fastrand::Rng;
use following::Following;
use freshness::Freshness;
use listing::{ListCost, Listing};
use polling::Polling;
use retry::Retry;
use sockets::Cooldown;

/// A proxy may hold back a quiet watch's headers, so they are not awaited for longer than this.
const WATCH_ANSWER_GRACE: Millis = 500;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    pub stale_after: Millis,
    pub connect_timeout: Millis,
    pub resync: Option<Millis>,
    /// If the kind or the role allows no watch, it lists this often instead.
    pub poll: Option<Millis>,
    /// `false` if the kind is known to have no watch. With `poll`, none is then tried.
    pub may_watch: bool,
    /// Each list is cut after this many objects. It is only for polling, since a watch would bring the others.
    pub first: Option<usize>,
    pub backoff: BackoffSettings,
    pub limits: Limits,
    /// The caller can get new credentials, so one 401 is not yet a refusal.
    pub can_refresh: bool,
    pub seed: u64,
}

impl Settings {
    /// The shortest watch lasts a second, so with a lower `stale_after` a quiet one is never `Live` for long.
    pub const MIN_STALE_AFTER: Millis = 2000;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            stale_after: 30_000,
            connect_timeout: 30_000,
            resync: None,
            poll: None,
            may_watch: true,
            first: None,
            backoff: BackoffSettings::default(),
            limits: Limits::default(),
            can_refresh: false,
            seed: 0,
        }
    }
}

/// How far the cache has got.
enum Stage {
    Listing(Listing),
    Following(Following),
}

/// What the connection is doing.
enum Phase {
    /// Waiting for a backoff or a pause to end.
    Waiting(Millis),
    /// Waiting for the backoff of a repeated setback. The cluster's rate of retries comes after it.
    Retrying(Millis),
    /// Waiting for the place that it was given in that rate.
    Throttled(Millis),
    /// Waiting for a lane.
    Queued {
        ticket: u32,
        purpose: Purpose,
        need: Need,
    },
    Open(Exchange),
    Suspended,
    Failed,
}

impl Phase {
    fn waits_until(&self) -> Option<Millis> {
        match *self {
            Self::Waiting(until) | Self::Retrying(until) | Self::Throttled(until) => Some(until),
            _ => None,
        }
    }
}

/// Lists a collection, then watches it.
///
/// # Driving it
///
/// 1. When `ticket` changes, drop the connection.
/// 2. When `poll_need` gives a need, get a lane, pass it to `start` and make that request.
/// 3. Pass on what comes of it with `handle_response`, `handle_data`, `handle_end` and
///    `handle_failure`.
/// 4. Call `handle_timeout` at `poll_deadline`.
///
/// A driver may also ask for a list's next page early: see `next_page_ticket`. One that also
/// honours `probe_ticket` makes a third fewer requests.
///
/// # What `Live` means
///
/// The cache holds all that the cluster held at some moment within the last `stale_after`. These
/// prove such a moment:
///
/// - A full list: the time of its request.
/// - An event or a bookmark that reaches the version of a small list: the time of that request.
///
/// A watch that fell silent, and then ended when it was asked to, moves that moment on to its end,
/// but by no more than 10 s: its server may be cut off from etcd.
pub struct Watcher<C> {
    cache: C,
    query: Query,
    settings: Settings,
    decoder: Decoder,
    rng: Rng,
    now: Millis,
    last_ticket: u32,
    reports: Vec<Report>,

    stage: Stage,
    phase: Phase,
    /// The last list was cut by `Settings::first`.
    has_more: bool,
    /// When the driver sent the request that is queued, if it did not wait to be asked.
    sent_early: Option<Millis>,

    freshness: Freshness,
    confirmation: Confirmation,
    retry: Retry,
    list_cost: ListCost,
    dialect: Dialect,
    polling: Polling,
    sockets: Cooldown,
    pacing: Pacing,
}

impl<C: Cache> Watcher<C> {
    /// With a `version`, the cache holds that state already and only the gap is fetched. A custom kind
    /// is listed all the same.
    /// The watchers of one cluster should have clones of one `pacing`.
    pub fn new(
        query: Query,
        settings: Settings,
        pacing: Pacing,
        cache: C,
        version: String,
        now: Millis,
    ) -> Self {
        let is_restored = version::is_resumable(&version);
        // Nothing says whether a CRD changed just before the state was saved: see `Rewind`.
        let resumes = is_restored && !query.may_be_custom();
        let mut watcher = Self {
            stage: match resumes {
                true => Stage::Following(Following::unverified(version)),
                false => Stage::Listing(Listing::default()),
            },
            phase: Phase::Suspended,
            has_more: false,
            sent_early: None,
            freshness: Freshness::new(settings.stale_after, is_restored || cache.count() > 0),
            confirmation: Confirmation::new(&query),
            retry: Retry::new(settings.backoff),
            list_cost: ListCost::new(cache.count(), now),
            dialect: Dialect::new(query.form, settings.first),
            polling: Polling::every(settings.poll, settings.may_watch),
            sockets: Cooldown::default(),
            pacing,
            decoder: Decoder::new(&query, settings.limits),
            rng: Rng::with_seed(settings.seed),
            now,
            last_ticket: 0,
            reports: Vec::new(),
            cache,
            query,
            settings,
        };
        watcher.resume(now);
        watcher
    }

    /// The cache was taken over from a watcher that was `Live`, on evidence from `time`. This one is
    /// `Live` on that evidence while it checks the cluster. To be called before the first request.
    pub fn take_over(&mut self, time: Millis) {
        if time + self.settings.stale_after / 10 * 9 > self.now {
            self.freshness.inherit(time);
        }
    }

    /// The driver sent the first request at `time`, before there was a watcher. The answer proves no later moment.
    pub fn sent_early(&mut self, time: Millis) {
        self.sent_early = Some(time);
    }

    fn is_polling(&self) -> bool {
        self.polling.period(self.now).is_some()
    }

    pub fn cache_mut(&mut self) -> &mut C {
        &mut self.cache
    }

    /// More of a list is about to arrive, and there is nothing to report but its objects.
    pub fn is_listing(&self) -> bool {
        self.reports.is_empty()
            && self.open().is_some_and(|open| open.run.purpose == Purpose::Page && open.is_inside_list())
    }

    /// A list has just made it `Live`, and its watch is not yet answered. A driver that reports
    /// nothing until this time, or until there is none, never shows `Live` to a user who may list
    /// but not watch.
    pub fn hold_reports_until(&self) -> Option<Millis> {
        let listed = self.freshness.live_since().filter(|since| *since == self.list_cost.ended())?;
        let is_accepted = self.open().is_some_and(|open| open.is_watching() && open.run.answered.is_some());
        Some(listed + WATCH_ANSWER_GRACE)
            .filter(|until| self.now < *until && !is_accepted && !self.is_polling())
    }

    pub fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.reports)
    }

    pub fn progress(&self) -> Progress<'_> {
        let is_live = self.freshness.is_live();
        let is_loading = !is_live && self.ticket().is_some();
        Progress {
            state: if matches!(self.phase, Phase::Failed) { State::Failed } else { self.freshness.state() },
            attempt: if is_live { 0 } else { self.retry.failures() },
            retry_at: self.phase.waits_until().filter(|_| !is_live),
            last_contact: self.freshness.evidence(),
            loaded: self.listed().filter(|_| is_loading).unwrap_or(self.cache.count()),
            version: self.following().map_or("", Following::version),
            is_polling: self.is_polling(),
            has_more: self.has_more,
            is_reconnecting: self.freshness.is_broken(),
        }
    }

    /// Skips the wait, even one that the server asked for: a person wants it.
    pub fn retry(&mut self, now: Millis) {
        self.retry.ignore_retry_after();
        self.wake(now);
    }

    /// Skips the backoff, since things may have changed for the better.
    pub fn wake(&mut self, now: Millis) {
        self.handle_timeout(now);
        if matches!(self.phase, Phase::Throttled(_)) {
            self.pacing.release_retry();
        }
        if self.phase.waits_until().is_some() {
            self.phase = self.wait(0);
        }
    }

    /// The network has changed, so an open watch may be dead. It stays live unless that proves so.
    pub fn recheck(&mut self, now: Millis) {
        self.wake(now);
        if self.open().is_some_and(Exchange::is_watching) {
            self.interrupt();
            self.phase = self.queue();
        }
    }

    /// Seeks evidence that is no older than `now`, at once. An open watch gives way to a short one.
    pub fn verify(&mut self, now: Millis) {
        self.handle_timeout(now);
        self.freshness.demand_evidence(self.now);
        if self.open().is_some_and(Exchange::is_watching) {
            self.end_exchange(Ending::Done);
        } else if matches!(self.phase, Phase::Waiting(_)) && self.retry.failures() == 0 {
            self.phase = self.wait(0);
        }
    }

    /// Closes the connection until `resume`.
    pub fn suspend(&mut self, now: Millis) {
        self.handle_timeout(now);
        if !matches!(self.phase, Phase::Failed) {
            self.interrupt();
            self.freshness.mark_broken();
            self.phase = Phase::Suspended;
        }
    }

    pub fn resume(&mut self, now: Millis) {
        self.handle_timeout(now);
        if matches!(self.phase, Phase::Suspended) {
            self.phase = self.wait(0);
        }
    }

    fn open(&self) -> Option<&Exchange> {
        match &self.phase {
            Phase::Open(open) => Some(open),
            _ => None,
        }
    }

    fn following(&self) -> Option<&Following> {
        match &self.stage {
            Stage::Following(following) => Some(following),
            Stage::Listing(_) => None,
        }
    }

    /// How many objects the list that is running has given.
    fn listed(&self) -> Option<usize> {
        match &self.stage {
            Stage::Listing(listing) => Some(listing.loaded()? + self.open().map_or(0, Exchange::listed)),
            Stage::Following(_) => None,
        }
    }

    /// Whether a list of `count` objects is longer than `Settings::first` allows.
    fn is_past_first(&self, count: Option<usize>) -> bool {
        self.settings.first.is_some_and(|first| count > Some(first))
    }

    /// A probe with the selectors is also a sample to compare with the cache. One without them spares
    /// the server a search for the first object that passes.
    fn probes_with_selectors(&self) -> bool {
        !self.query.is_filtered() || !self.dialect.takes_probes()
    }

    /// After a break, the cluster must be checked before anything counts as evidence.
    fn interrupt(&mut self) {
        match &mut self.stage {
            Stage::Listing(listing) => listing.interrupt(),
            Stage::Following(following) => following.interrupt(self.now),
        }
    }

    /// Gives up the version, or the pages so far. The next request is the first page of a list.
    fn plan_list(&mut self) {
        if let Stage::Listing(listing) = &self.stage
            && let Some(duration) = listing.duration()
        {
            self.list_cost.record(duration, self.now);
        }
        self.stage = Stage::Listing(Listing::default());
    }

    fn note(&mut self, what: &'static str, detail: String) {
        self.reports.push(Report::Note(what, detail));
    }
}
