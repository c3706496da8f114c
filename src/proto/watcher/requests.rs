//! What to ask next, and when.

use super::confirmation::BOOKMARK_SECONDS;
use super::exchange::{Exchange, NextPage, Purpose, Run};
use super::following::Following;
use super::probing::PROBE_LEAD;
use super::verification::Verification;
use super::{Phase, Stage, Watcher};
use crate::proto::backoff;
use crate::proto::cache::Cache;
use crate::proto::clock::Millis;
use crate::proto::request::{Ask, Form, Lane, Need, Request};
use crate::proto::version;
use std::cmp::Ordering;

/// The time that a probe and the turn after it take, with the waits for them.
const TURN_RESERVE: Millis = 8000;
/// The time that it takes to get a marker confirmed, if the first watch after it does not.
const CONFIRMATION_RESERVE: Millis = 2 * BOOKMARK_SECONDS * 1000;

impl<C: Cache> Watcher<C> {
    /// Names the request that is wanted or running.
    pub fn ticket(&self) -> Option<u32> {
        match &self.phase {
            Phase::Queued { ticket, .. } => Some(*ticket),
            Phase::Open(open) => Some(open.ticket),
            _ => None,
        }
    }

    pub fn poll_need(&self) -> Option<Need> {
        match self.phase {
            Phase::Queued { need, .. } => Some(need),
            _ => None,
        }
    }

    /// Starts the request that `poll_need` announced. `None` if it is no longer wanted.
    pub fn start(&mut self, now: Millis, lane: Lane) -> Option<Request> {
        let wanted = self.ticket();
        self.handle_timeout(now);
        let Phase::Queued { ticket, purpose, .. } = self.phase else { return None };
        if wanted != Some(ticket) {
            return None;
        }
        let seconds = self.watch_seconds(lane);
        let sent = self.sent_early.take().unwrap_or(self.now);
        let run = Run { rewound: self.rewind_to().is_some(), ..Run::new(purpose, lane, sent, seconds) };
        self.phase = Phase::Open(Exchange::new(ticket, run));
        if let (Purpose::Check, Stage::Following(following)) = (purpose, &mut self.stage) {
            following.verification.begin_check();
        }
        Some(self.request(match (purpose, &self.stage) {
            (_, Stage::Listing(listing)) => self.dialect.page(listing.token()),
            (Purpose::Watch, Stage::Following(following)) => Ask::Watch {
                from: self.rewind_to().unwrap_or(following.version()),
                seconds,
                bookmarks: self.dialect.takes_watch_options(),
            },
            (Purpose::Probe, _) => self.probe_request(),
            (Purpose::CacheProbe, _) => Ask::CacheVersion,
            _ => Ask::SAMPLE,
        }))
    }

    /// Names the request for the page after the one that is arriving. Making it early hides a round
    /// trip and the server's work.
    ///
    /// Get a lane for `Need::PAGE`, pass it to `start_next_page` and make that request. Read nothing
    /// of the answer until `ticket` gives this number; drop it if neither method does any more.
    pub fn next_page_ticket(&self) -> Option<u32> {
        Some(self.open()?.next_page.as_ref()?.ticket)
    }

    /// Starts the request that `next_page_ticket` announced.
    pub fn start_next_page(&mut self, lane: Lane) -> Option<Request> {
        let Phase::Open(Exchange { next_page: Some(next), .. }) = &mut self.phase else { return None };
        next.lane = Some(lane);
        let token = next.token.clone();
        Some(self.request(self.dialect.page(&token)))
    }

    pub(super) fn probe_request(&self) -> Ask<'static> {
        if self.probes_with_selectors() { Ask::SAMPLE } else { Ask::Version }
    }

    /// Where the next watch starts, if that is before the version of the cache.
    fn rewind_to(&self) -> Option<&str> {
        let following = self.following().filter(|_| self.query.may_be_custom())?;
        let is_earlier = |from: &&str| {
            version::is_resumable(from) && version::compare(from, following.version()) == Some(Ordering::Less)
        };
        following.rewind.from().filter(is_earlier)
    }

    pub(super) fn request(&self, ask: Ask) -> Request {
        let form = self.dialect.form();
        Request {
            target: self.query.target(&ask, form),
            accept: ask.accept(form),
            refresh: self.retry.wants_credentials(),
            uncompressed: matches!(ask, Ask::Watch { .. }) && self.dialect.takes_watch_options(),
        }
    }

    /// Announces the next page, once the one that is arriving has said where it starts.
    pub(super) fn plan_next_page(&mut self) {
        let Stage::Listing(listing) = &self.stage else { return };
        if !self.is_past_first(listing.loaded().map(|loaded| loaded + self.dialect.page_size()))
            && let Phase::Open(open) = &mut self.phase
            && open.run.purpose == Purpose::Page
            && open.next_page.is_none()
            && let Some(token) = open.continue_token()
        {
            self.last_ticket = self.last_ticket.wrapping_add(1);
            open.next_page = Some(NextPage { ticket: self.last_ticket, token: token.into(), lane: None });
        }
    }

    /// Goes on with the page at `token`, by the early request for it if there is one.
    pub(super) fn turn_page(&mut self, token: &str) -> Phase {
        match self.open().and_then(|open| open.next_page.as_ref()).filter(|next| next.token == token) {
            Some(&NextPage { ticket, lane: Some(lane), .. }) => {
                Phase::Open(Exchange::new(ticket, Run::new(Purpose::Page, lane, self.now, 0)))
            }
            Some(next) => Phase::Queued { ticket: next.ticket, purpose: Purpose::Page, need: Need::PAGE },
            None => self.queue(),
        }
    }

    /// Asks for a lane for the next request, once the server's `Retry-After` is over.
    pub(super) fn queue(&mut self) -> Phase {
        if self.now < self.retry.not_before() {
            return Phase::Waiting(self.retry.not_before());
        }
        let purpose = self.dialect.substitute(self.next_purpose());
        if purpose == Purpose::Page && self.following().is_some() {
            self.plan_list();
        }
        let need = match (purpose, self.following()) {
            (Purpose::Watch, Some(following)) => {
                // A doorbell would only send the backlog over the link a second time.
                let must_fetch = self.dialect.form() != Form::Object
                    && (following.announced.is_some() || following.backlog_since().is_some());
                let socket =
                    !must_fetch && self.sockets.is_over(self.now) && self.pacing.sockets().is_over(self.now);
                Need { stream: true, socket, list: false }
            }
            (Purpose::Page, _) => Need::PAGE,
            _ => Need::default(),
        };
        self.last_ticket = self.last_ticket.wrapping_add(1);
        self.sent_early = None;
        Phase::Queued { ticket: self.last_ticket, purpose, need }
    }

    fn next_purpose(&self) -> Purpose {
        let Some(following) = self.following().filter(|_| !self.is_polling()) else { return Purpose::Page };
        let purpose = match following.verification {
            Verification::CheckAfterNextWatch
                if self.freshness.is_younger_than(self.settings.stale_after / 2, self.now) =>
            {
                Purpose::Watch
            }
            _ if !following.verification.accepts_evidence() => Purpose::Check,
            _ if following.wants_cache_probe() => Purpose::CacheProbe,
            _ if self.needs_probe(following) => Purpose::Probe,
            _ => Purpose::Watch,
        };
        if purpose == Purpose::Watch || version::is_resumable(following.version()) {
            purpose
        } else {
            Purpose::Page
        }
    }

    /// Whether the cluster's version must be asked for before the next watch, and not beside it.
    fn needs_probe(&self, following: &Following) -> bool {
        let Some(last) = following.last_watch() else { return false };
        let freshness = &self.freshness;
        if freshness.is_demanded() || !freshness.is_live() {
            return true;
        }
        if last.lane != Lane::Turn && last.has_lasted(self.now) && self.time_left() >= PROBE_LEAD {
            return false;
        }
        freshness.proof_left(self.now) < CONFIRMATION_RESERVE + self.settings.stale_after / 2
            || freshness.needs_evidence(self.now) && freshness.evidence() < Some(last.due.min(self.now))
    }

    /// Asks for the next request after `delay`, or when the server's `Retry-After` is over.
    pub(super) fn wait(&mut self, delay: Millis) -> Phase {
        let until = self.now.saturating_add(delay).max(self.retry.not_before());
        if until > self.now { Phase::Waiting(until) } else { self.queue() }
    }

    /// As `wait`, after something went wrong.
    pub(super) fn wait_after_setback(&mut self, delay: Millis) -> Phase {
        let pause = if self.following().is_none() { self.list_cost.pause_left(self.now) } else { 0 };
        let delay = delay.max(pause);
        if !self.retry.count_setback(self.now) {
            return self.wait(delay);
        }
        match self.now.saturating_add(delay).max(self.retry.not_before()) {
            until if until > self.now => Phase::Retrying(until),
            _ => self.join_retries(),
        }
    }

    /// Takes a place in the cluster's rate of retries.
    pub(super) fn join_retries(&mut self) -> Phase {
        match self.pacing.reserve_retry(self.now) {
            place if place > self.now => Phase::Throttled(place),
            _ => self.queue(),
        }
    }

    /// As `wait`, after a watch that went well. In a hidden page, a watch that takes turns waits
    /// until its evidence must be renewed.
    pub(super) fn wait_after_watch(&mut self, run: &Run, delay: Millis) -> Phase {
        let may_rest = run.lane == Lane::Turn
            && self.pacing.is_hidden()
            && self.following().is_some_and(|following| following.is_settled());
        let longest = self.time_left().saturating_sub(TURN_RESERVE);
        let rest = if may_rest { self.renewal_period().min(longest) } else { 0 };
        self.wait(delay.max(rest))
    }

    /// Waits for the next poll, which is due one period after the last was asked for. However slow
    /// a list is, the server gets half a period of rest. Without polling, it goes on at once.
    pub(super) fn wait_for_poll(&mut self) -> Phase {
        let Some(period) = self.polling.period(self.now) else { return self.queue() };
        self.made_progress();
        let age = self.freshness.evidence().map(|time| self.now.saturating_sub(time));
        match age.filter(|_| !self.freshness.is_demanded()) {
            Some(age) => self.wait(period.saturating_sub(age).max(period / 2)),
            None => self.wait(0),
        }
    }

    /// It varies, so that watches that began together are not renewed together.
    fn renewal_period(&mut self) -> Millis {
        let stale_after = self.settings.stale_after;
        backoff::between(&mut self.rng, stale_after / 100 * 84, stale_after / 10 * 9)
    }

    /// How long the next watch may last. What is kept back is for the requests that must follow it.
    fn time_left(&self) -> Millis {
        let Some(expiry) = self.freshness.expires_at().filter(|_| !self.freshness.is_demanded()) else {
            return 0;
        };
        let stale_after = self.settings.stale_after;
        let reserve = match self.following().is_some_and(|at| at.verification.accepts_evidence()) {
            true => (stale_after / 10).max((stale_after / 5).min(1000)),
            false => (stale_after / 5 + BOOKMARK_SECONDS * 1000).min(stale_after / 2),
        };
        let for_proof = self.freshness.proof_left(self.now).saturating_sub((stale_after / 4).min(8000));
        expiry.saturating_sub(self.now + reserve).min(for_proof)
    }

    /// The `timeoutSeconds` to ask for.
    fn watch_seconds(&mut self, lane: Lane) -> u64 {
        if self.following().is_some_and(|at| !at.is_shown_current()) {
            let awaits_bookmark = self.can_get_bookmarks() && self.confirmation.expects_bookmark();
            return if awaits_bookmark { BOOKMARK_SECONDS } else { 1 };
        }
        let is_short = lane == Lane::Turn || self.following().is_some_and(Following::has_marker_to_reach);
        let time_left = if is_short { 0 } else { self.time_left() };
        (self.renewal_period().min(time_left) / 1000).max(1)
    }
}
