//! Owns one invariant: the state is `Live` only while the evidence is younger than `stale_after`.
//!
//! Evidence is a moment at which the cluster is known to have held what the cache holds, or less.
//! A *proof* rests on a list, which a server can answer only from etcd. The *silence* of a watch shows
//! only what its server held, so it counts for no more than a grace after the last proof.

use crate::proto::clock::Millis;
use crate::proto::report::State;

const MIN_GRACE: Millis = 5000;
const MAX_GRACE: Millis = 10_000;

enum Level {
    Connecting,
    Syncing,
    Live { since: Millis },
    Stale,
}

pub struct Freshness {
    stale_after: Millis,
    level: Level,
    evidence: Option<Millis>,
    proof: Option<Millis>,
    silence: Option<Millis>,
    /// Someone is waiting for evidence that is no older than this.
    demanded: Option<Millis>,
    /// Something broke or failed, and since then there has been no evidence, however old.
    is_broken: bool,
}

impl Freshness {
    pub fn new(stale_after: Millis, has_objects: bool) -> Self {
        Self {
            stale_after,
            level: if has_objects { Level::Stale } else { Level::Connecting },
            evidence: None,
            proof: None,
            silence: None,
            demanded: None,
            is_broken: false,
        }
    }

    pub fn state(&self) -> State {
        match self.level {
            Level::Connecting => State::Connecting,
            Level::Syncing => State::Syncing,
            Level::Live { .. } => State::Live,
            Level::Stale => State::Stale,
        }
    }

    pub fn evidence(&self) -> Option<Millis> {
        self.evidence
    }

    pub fn live_since(&self) -> Option<Millis> {
        match self.level {
            Level::Live { since } => Some(since),
            _ => None,
        }
    }

    pub fn is_live(&self) -> bool {
        self.live_since().is_some()
    }

    /// When `Live` ends unless there is more evidence.
    pub fn expires_at(&self) -> Option<Millis> {
        let evidence = self.evidence.filter(|_| self.is_live())?;
        Some(evidence + self.life())
    }

    /// How long `Live` can last with no new proof, however many watches are silent.
    pub fn proof_left(&self, now: Millis) -> Millis {
        self.proof.map_or(0, |proof| (proof + self.grace() + self.life()).saturating_sub(now))
    }

    /// Timers fire late, so it is a little less than `stale_after`.
    fn life(&self) -> Millis {
        self.stale_after - (self.stale_after / 50).min(250)
    }

    fn grace(&self) -> Millis {
        (self.stale_after / 3).clamp(MIN_GRACE, MAX_GRACE)
    }

    /// Whether the state is `Live`, on evidence that is at most `age` old.
    pub fn is_younger_than(&self, age: Millis, now: Millis) -> bool {
        self.is_live() && self.evidence.is_some_and(|evidence| now.saturating_sub(evidence) <= age)
    }

    /// Whether a proof or a silence is at most `age` old, whatever the silence counts for.
    pub fn was_heard_within(&self, age: Millis, now: Millis) -> bool {
        self.proof.max(self.silence).is_some_and(|time| now.saturating_sub(time) <= age)
    }

    /// Whether it is time to spend a request on new evidence.
    pub fn needs_evidence(&self, now: Millis) -> bool {
        self.is_demanded() || !self.is_younger_than(self.stale_after / 3, now)
    }

    pub fn demand_evidence(&mut self, now: Millis) {
        self.demanded = Some(now);
    }

    pub fn is_demanded(&self) -> bool {
        self.proof < self.demanded
    }

    /// Whether evidence of this age would run out before the next could be had.
    pub fn is_too_old(&self, age: Millis) -> bool {
        age > self.stale_after / 2
    }

    /// The cache was current at `time`.
    pub fn add_proof(&mut self, time: Millis, now: Millis) {
        self.proof = self.proof.max(Some(time));
        self.renew(now);
    }

    /// The cache held all that one server did at `time`. Unless it `is_confirmed` that the cache has
    /// reached the last marker, that only keeps it `Live`, and does not make it so.
    pub fn add_silence(&mut self, time: Millis, is_confirmed: bool, now: Millis) {
        self.silence = self.silence.max(Some(time));
        if is_confirmed || self.is_live() {
            self.renew(now);
        }
    }

    /// Another watcher showed that the cache was current at `time`. That keeps this one `Live` until the
    /// evidence runs out, but is no proof, so no silence can extend it.
    pub fn inherit(&mut self, time: Millis) {
        (self.evidence, self.level) = (Some(time), Level::Live { since: time });
    }

    fn renew(&mut self, now: Millis) {
        let Some(proof) = self.proof else { return };
        let grace = if self.is_demanded() { 0 } else { self.grace() };
        let time = proof + self.silence.unwrap_or(0).saturating_sub(proof).min(grace);
        self.evidence = self.evidence.max(Some(time));
        self.is_broken = false;
        if !self.is_live() && !self.is_too_old(now.saturating_sub(time)) {
            self.level = Level::Live { since: now };
        }
    }

    /// A list has begun to arrive.
    pub fn mark_syncing(&mut self) {
        if matches!(self.level, Level::Connecting) {
            self.level = Level::Syncing;
        }
    }

    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// As `mark_stale`, because a connection broke, a try failed or the page let go.
    pub fn mark_broken(&mut self) {
        self.is_broken = true;
        self.mark_stale();
    }

    /// The cache may be behind. One that has had nothing yet stays `Connecting`.
    pub fn mark_stale(&mut self) {
        if !matches!(self.level, Level::Connecting) {
            self.level = Level::Stale;
        }
    }
}
