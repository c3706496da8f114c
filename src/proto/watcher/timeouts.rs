//! Timeouts: the next deadline, and what to do when it passes.

use super::exchange::{END_GRACE, Ending, Exchange, Purpose};
use super::following::Following;
use super::{Phase, Watcher, sockets};
use crate::proto::cache::Cache;
use crate::proto::clock::Millis;
use crate::proto::report::Cause;
use crate::proto::request::Lane;
use crate::proto::version;
use std::cmp::Ordering;

const REFUSAL_BODY: Millis = 2000;
/// How long a watch that is catching up may be silent.
const CATCH_UP_SILENCE: Millis = 10_000;
/// With nothing to replay, a watch that stays open this long has been accepted for good.
const ACCEPTED_AFTER: Millis = 250;
/// A turn that has what the doorbell announced ends after this much quiet, or a round trip's.
const TURN_LINGER: Millis = 20;

#[derive(Clone, Copy)]
enum Timer {
    WaitOver,
    EvidenceExpired,
    Resync,
    Probe,
    GiveUp(Cause),
    Accepted,
    TurnDone,
}

impl<C: Cache> Watcher<C> {
    pub fn poll_deadline(&self) -> Option<Millis> {
        self.next_timer().map(|(time, _)| time)
    }

    pub fn handle_timeout(&mut self, now: Millis) {
        self.now = self.now.max(now);
        // Evidence goes first, whatever else fell due earlier during a sleep.
        if self.freshness.expires_at().is_some_and(|expiry| expiry <= self.now) {
            self.evidence_expired();
        }
        while let Some((time, timer)) = self.next_timer().filter(|(time, _)| *time <= self.now) {
            self.handle_timer(timer, self.now - time);
        }
    }

    fn next_timer(&self) -> Option<(Millis, Timer)> {
        let open = self.open();
        let resync = (self.settings.resync)
            .filter(|_| self.freshness.is_live() && open.is_some_and(Exchange::is_watching))
            .map(|period| self.list_cost.ended().saturating_add(period.max(1)));
        let timers = [
            self.freshness.expires_at().map(|time| (time, Timer::EvidenceExpired)),
            self.phase.waits_until().map(|time| (time, Timer::WaitOver)),
            open.map(|open| self.patience(open)),
            open.zip(self.following())
                .and_then(|(open, following)| early_finish(open, following, self.freshness.is_live())),
            open.and_then(|open| self.probe_time(open)).map(|time| (time, Timer::Probe)),
            resync.map(|time| (time, Timer::Resync)),
        ];
        timers.into_iter().flatten().min_by_key(|(time, _)| *time)
    }

    /// When to stop waiting for the other side.
    fn patience(&self, open: &Exchange) -> (Millis, Timer) {
        let (run, stale_after) = (&open.run, self.settings.stale_after);
        let (time, cause) = match (run.purpose, run.answered) {
            (_, Some(answered)) if open.is_refused() => (answered + REFUSAL_BODY, Cause::Silence),
            (Purpose::Watch, None) if run.lane == Lane::Socket => {
                (run.started + sockets::HANDSHAKE.min(stale_after), Cause::Silence)
            }
            // A proxy may hold back a quiet watch's headers, so they have no deadline of their own.
            (Purpose::Watch, _) => {
                let silence =
                    if self.freshness.is_live() { stale_after } else { stale_after.min(CATCH_UP_SILENCE) };
                ((run.last_sign() + silence).max(run.due + END_GRACE), Cause::Silence)
            }
            _ if run.last_byte.is_none() => (run.started + self.settings.connect_timeout, Cause::NoAnswer),
            _ => (run.last_sign() + stale_after, Cause::Silence),
        };
        (time, Timer::GiveUp(cause))
    }

    fn handle_timer(&mut self, timer: Timer, late: Millis) {
        match timer {
            Timer::WaitOver if matches!(self.phase, Phase::Retrying(_)) => self.phase = self.join_retries(),
            Timer::WaitOver => self.phase = self.queue(),
            Timer::EvidenceExpired => self.evidence_expired(),
            Timer::GiveUp(cause) => self.abandon(cause),
            // The page slept through it, so the connection's survival proves nothing.
            Timer::Accepted if late > END_GRACE => {
                self.interrupt();
                self.phase = self.queue();
            }
            Timer::Accepted => self.reach_marker().unwrap_or_else(|ending| self.end_exchange(ending)),
            Timer::TurnDone => self.end_exchange(Ending::Done),
            Timer::Probe => self.queue_probe(),
            Timer::Resync => {
                self.plan_list();
                self.phase = self.queue();
            }
        }
    }

    /// A watch that is overdue and silent is dead. Anything else may only be slow, or in a queue.
    fn evidence_expired(&mut self) {
        let is_dead = self.open().is_some_and(|Exchange { run, .. }| {
            run.purpose == Purpose::Watch
                && self.now >= run.due
                && self.freshness.is_too_old(self.now - run.last_sign())
        });
        if is_dead {
            self.abandon(Cause::Silence);
        }
        if !self.freshness.is_live() {
            return;
        }
        self.freshness.mark_stale();
        // The caller chose to poll less often than `Live` needs.
        if self.is_polling() && self.ticket().is_none() {
            return;
        }
        self.owe_check();
        match self.following().and_then(Following::backlog_since) {
            Some(_) => self.report_behind(),
            None => self.report(Cause::Silence, 0, String::new(), true),
        }
    }

    fn abandon(&mut self, cause: Cause) {
        if let Some(open) = self.open() {
            self.end_exchange(open.cut_off(cause));
        }
    }
}

/// When a short watch will have done its job, without waiting for its end.
fn early_finish(open: &Exchange, following: &Following, is_live: bool) -> Option<(Millis, Timer)> {
    let answered = open.run.answered.filter(|_| open.is_watching())?;
    if following.is_at_marker() {
        return Some((answered + ACCEPTED_AFTER, Timer::Accepted));
    }
    // A turn is longer than a second only to wait for a bookmark.
    if open.run.lane == Lane::Turn
        && open.run.due > open.run.started + 1000
        && following.is_settled()
        && is_live
    {
        return Some((open.run.last_sign().max(open.run.started + 1000), Timer::TurnDone));
    }
    let announced =
        following.announced.as_ref().filter(|_| open.run.lane == Lane::Turn && open.run.advanced)?;
    let reached = version::compare(following.version(), announced) != Some(Ordering::Less);
    let linger = TURN_LINGER.max(answered - open.run.started);
    (reached && !following.is_short_of_marker()).then(|| (open.run.last_sign() + linger, Timer::TurnDone))
}
