//! The state machine that keeps one collection's cache current.

mod check;
mod deadline;
mod exchange;
mod listing;
mod recovery;
mod watching;

use super::backoff::{Backoff, BackoffSettings};
use super::cache::Cache;
use super::clock::Millis;
use super::object::{Decoder, Limits};
use super::report::{Progress, Report, State};
use super::request::{Need, Query};
use super::version;
use check::Sample;
use exchange::Exchange;
use fastrand::Rng;
use listing::Listing;
use watching::Sockets;

#[derive(Clone, Debug)]
pub struct Settings {
    pub stale_after: Millis,
    pub connect_timeout: Millis,
    pub resync: Option<Millis>,
    pub backoff: BackoffSettings,
    pub limits: Limits,
    /// The caller can get new credentials, so one 401 is not yet a refusal.
    pub can_refresh: bool,
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            stale_after: 30_000,
            connect_timeout: 30_000,
            resync: None,
            backoff: BackoffSettings::default(),
            limits: Limits::default(),
            can_refresh: false,
            seed: 0,
        }
    }
}

/// What the next request is for.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    List,
    Check,
    Watch,
}

enum Phase {
    Waiting(Millis),
    /// Waiting for a lane.
    Queued(Need),
    Open(Exchange),
    Suspended,
    Failed,
}

/// Lists a collection, then watches it, with one request at a time.
///
/// # Driving it
///
/// When `ticket` changes, drop the connection. When `poll_need` gives a need, get a lane, pass it
/// to `start` and make that request. Pass on what comes of it with `handle_response`,
/// `handle_data`, `handle_end` and `handle_failure`. Call `handle_timeout` at `poll_deadline`.
///
/// # Recovery
///
/// `Live` needs evidence no older than `stale_after`: a full list, an event, a bookmark, or a
/// watch that ended when it was asked to. Evidence dates from when the server can last have given
/// it: a list from its request, an event from its arrival or the end of its watch, less any gap
/// before that watch.
///
/// - After a break, a list of one object gives the server's version and a sample. A short watch
///   replays the gap. If the cache then agrees with the sample it is live; if not, it is listed.
/// - A 410, a line that cannot be read, or several watches that give nothing lead to a list.
/// - A server that does not finish a streaming list gets paged lists from then on.
/// - Waits double, and only a watch that made progress resets them. A list does not, or a server
///   that refuses every watch would be listed in a loop.
pub struct Watcher<C> {
    cache: C,
    query: Query,
    settings: Settings,
    decoder: Decoder,
    rng: Rng,
    now: Millis,

    state: State,
    step: Step,
    phase: Phase,
    ticket: u32,
    version: String,
    last_contact: Option<Millis>,
    live_since: Millis,
    last_input: Millis,
    reports: Vec<Report>,

    listing: Listing,
    sockets: Sockets,
    /// What the cache must look like once it has caught up.
    sample: Option<Sample>,
    /// A connection ended oddly, and no check has been made since.
    unchecked: bool,
    /// The last check took too long to count.
    checking_again: bool,
    /// When the last watch ended on time. While `unchecked` it is not yet evidence.
    on_time_end: Option<Millis>,

    backoff: Backoff,
    /// The server's `Retry-After`.
    not_before: Millis,
    /// Watches in a row that were accepted and gave nothing.
    fruitless: u32,
    refresh: bool,
}

impl<C: Cache> Watcher<C> {
    /// With a `version`, the cache holds that state already and only the gap is fetched.
    pub fn new(query: Query, settings: Settings, cache: C, version: String, now: Millis) -> Self {
        let resumes = version::is_resumable(&version);
        let mut watcher = Self {
            decoder: Decoder::new(&query, settings.limits),
            rng: Rng::with_seed(settings.seed),
            state: if resumes || cache.count() > 0 { State::Stale } else { State::Connecting },
            step: if resumes { Step::Check } else { Step::List },
            cache,
            query,
            settings,
            now,
            phase: Phase::Suspended,
            ticket: 0,
            version,
            last_contact: None,
            live_since: now,
            last_input: now,
            reports: Vec::new(),
            listing: Listing::new(now),
            sockets: Sockets::default(),
            sample: None,
            unchecked: false,
            checking_again: false,
            on_time_end: None,
            backoff: Backoff::default(),
            not_before: 0,
            fruitless: 0,
            refresh: false,
        };
        watcher.queue();
        watcher
    }

    pub fn cache_mut(&mut self) -> &mut C {
        &mut self.cache
    }

    /// Names the request that is wanted or running.
    pub fn ticket(&self) -> Option<u32> {
        matches!(self.phase, Phase::Queued(_) | Phase::Open(_)).then_some(self.ticket)
    }

    pub fn poll_need(&self) -> Option<Need> {
        match self.phase {
            Phase::Queued(need) => Some(need),
            _ => None,
        }
    }

    /// A list is arriving, and there is nothing to report but its objects.
    pub fn is_listing(&self) -> bool {
        self.step == Step::List && self.reports.is_empty() && matches!(self.phase, Phase::Open(_))
    }

    pub fn take_reports(&mut self) -> Vec<Report> {
        std::mem::take(&mut self.reports)
    }

    pub fn progress(&self) -> Progress<'_> {
        let live = self.is_live();
        Progress {
            state: self.state,
            attempt: if live { 0 } else { self.backoff.failures },
            retry_at: match self.phase {
                Phase::Waiting(until) if !live => Some(until),
                _ => None,
            },
            last_contact: self.last_contact,
            loaded: match self.phase {
                Phase::Queued(_) | Phase::Open(_) if !live => self.listing.loaded(),
                _ => None,
            }
            .unwrap_or(self.cache.count()),
            version: &self.version,
        }
    }

    /// Skips the wait, even one that the server asked for: a person wants it.
    pub fn retry(&mut self, now: Millis) {
        self.not_before = 0;
        self.wake(now);
    }

    /// Skips the backoff, since things may have changed for the better.
    pub fn wake(&mut self, now: Millis) {
        self.handle_timeout(now);
        if matches!(self.phase, Phase::Waiting(_)) {
            self.wait(0);
        }
    }

    /// The network has changed, so an open watch may be dead. It stays live unless that proves so.
    pub fn recheck(&mut self, now: Millis) {
        self.wake(now);
        if matches!(&self.phase, Phase::Open(open) if open.is_watching()) {
            self.interrupt();
            self.queue();
        }
    }

    /// Closes the connection until `resume`.
    pub fn suspend(&mut self, now: Millis) {
        self.handle_timeout(now);
        if self.state != State::Failed {
            self.interrupt();
            self.doubt();
            self.phase = Phase::Suspended;
        }
    }

    pub fn resume(&mut self, now: Millis) {
        self.handle_timeout(now);
        if matches!(self.phase, Phase::Suspended) {
            self.wait(0);
        }
    }

    fn is_live(&self) -> bool {
        self.state == State::Live
    }

    /// Evidence from this time would run out before the next could be had.
    fn is_old(&self, time: Millis) -> bool {
        self.now.saturating_sub(time) > self.settings.stale_after / 2
    }

    fn queue(&mut self) {
        self.ticket = self.ticket.wrapping_add(1);
        self.phase = Phase::Queued(match self.step {
            Step::List => Need { stream: self.listing.may_stream(), socket: false, list: true },
            Step::Check => Need::default(),
            Step::Watch => Need { stream: true, socket: self.sockets.usable(self.now), list: false },
        });
    }

    fn wait(&mut self, delay: Millis) {
        let until = self.now.saturating_add(delay).max(self.not_before);
        if until > self.now {
            self.phase = Phase::Waiting(until);
        } else {
            self.queue();
        }
    }

    /// The cache was current at `time`.
    fn vouch(&mut self, time: Millis) {
        if !self.is_live() {
            self.state = State::Live;
            self.live_since = self.now;
        }
        self.last_contact = self.last_contact.max(Some(time));
    }

    /// The cache may be behind.
    fn doubt(&mut self) {
        if self.state != State::Connecting {
            self.state = State::Stale;
        }
    }

    fn note(&mut self, what: &'static str, detail: String) {
        self.reports.push(Report::Note(what, detail));
    }
}
