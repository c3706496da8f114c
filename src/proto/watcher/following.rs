//! The stage in which the cache holds one version of the cluster, and watches move it on.
//!
//! An event does not say how long it waited at the server or on the link, so it is no evidence by
//! itself. Reaching a `Marker` is, and for a short time after that, so is a watch that fell silent
//! before it was due to end.

use super::exchange::Run;
use super::rewind::Rewind;
use super::verification::{Diverged, Verification};
use crate::proto::cache::Cache;
use crate::proto::clock::Millis;
use crate::proto::version;
use std::cmp::Ordering;

/// A version that the server had at `asked` or later. Lists, checks and probes give one.
pub struct Marker {
    pub version: String,
    pub asked: Millis,
    /// How many objects the list counted, if it did.
    pub total: Option<u64>,
}

/// What a quiet watch proves.
pub enum Proof {
    /// The cache was current at this time.
    CurrentAt(Millis),
    /// Nothing: the server may have been replaying changes that the selectors leave out.
    Nothing,
}

/// The events that arrive are known to be old ones.
struct Backlog {
    since: Millis,
    is_reported: bool,
}

pub struct Following {
    version: String,
    pub verification: Verification,
    /// The newest marker, and whether the cache has reached it.
    marker: Option<(Marker, bool)>,
    /// The watches that have been silent since that marker was set, or the version last moved.
    silent_watches: u32,
    wants_cache_probe: bool,
    /// The revisions that watches from this version have had to replay, in all.
    replayed: u64,
    pub rewind: Box<Rewind>,
    backlog: Option<Backlog>,
    /// The last request, if it was a watch.
    last_watch: Option<Run>,
    /// The version that a doorbell announced and no fetch has brought yet.
    pub announced: Option<String>,
}

impl Following {
    /// The cache came from a snapshot, or from a list that a break interrupted.
    pub fn unverified(version: String) -> Self {
        Self {
            version,
            verification: Verification::CheckNow,
            marker: None,
            silent_watches: 0,
            wants_cache_probe: false,
            replayed: 0,
            rewind: Box::default(),
            backlog: None,
            last_watch: None,
            announced: None,
        }
    }

    pub fn listed(marker: Marker) -> Self {
        let version = marker.version.clone();
        Self {
            verification: Verification::Trusted,
            marker: Some((marker, true)),
            ..Self::unverified(version)
        }
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    /// Tells whether that moved the version.
    pub fn advance(&mut self, version: &str, now: Millis) -> bool {
        let moves = version::is_resumable(version) && version != self.version;
        if moves {
            self.rewind.advance(&self.version, now);
            version.clone_into(&mut self.version);
            (self.replayed, self.silent_watches) = (0, 0);
        }
        moves
    }

    /// The connection broke, or the page let go of it. Only the place to resume from is kept.
    pub fn interrupt(&mut self, now: Millis) {
        self.rewind.end_watch(true, now);
        let rewind = std::mem::take(&mut self.rewind);
        *self = Self { rewind, ..Self::unverified(std::mem::take(&mut self.version)) };
    }

    /// A connection ended oddly, or the evidence ran out.
    pub fn owe_check(&mut self) {
        self.verification.owe();
        self.marker = None;
        self.wants_cache_probe = false;
    }

    pub fn set_marker(&mut self, marker: Marker) {
        self.marker = Some((marker, false));
        self.silent_watches = 0;
        self.last_watch = None;
    }

    pub fn end_watch(&mut self, run: Run, broke: bool, now: Millis) {
        self.last_watch = Some(run);
        self.announced = None;
        self.replayed = self.replay_cost();
        self.rewind.end_watch(broke, now);
    }

    /// The last request, if it was a watch and only a probe or another watch can follow it.
    pub fn last_watch(&self) -> Option<Run> {
        self.last_watch.filter(|_| self.is_settled() && self.announced.is_none())
    }

    /// The revisions that watches from this version will have replayed, after one more.
    pub fn replay_cost(&self) -> u64 {
        let next = self.marker.as_ref().map(|(marker, _)| version::distance(&self.version, &marker.version));
        self.replayed.saturating_add(next.unwrap_or(0))
    }

    pub fn total(&self) -> Option<u64> {
        self.marker.as_ref()?.0.total
    }

    /// Whether no watch has to confirm the marker: there is none to reach, or its list was the whole state.
    pub fn is_shown_current(&self) -> bool {
        self.unreached().is_none() || self.is_at_marker() || self.verification.shows_all_as_of(&self.version)
    }

    pub fn count_silent_watch(&mut self) -> u32 {
        self.silent_watches += 1;
        self.silent_watches
    }

    pub fn want_cache_probe(&mut self) {
        self.wants_cache_probe = true;
    }

    pub fn wants_cache_probe(&self) -> bool {
        self.wants_cache_probe
    }

    /// Tells whether the answer is still wanted.
    pub fn take_cache_probe(&mut self) -> bool {
        std::mem::take(&mut self.wants_cache_probe)
    }

    fn unreached(&self) -> Option<&Marker> {
        self.marker.as_ref().filter(|(_, reached)| !reached).map(|(marker, _)| marker)
    }

    pub fn has_marker_to_reach(&self) -> bool {
        self.unreached().is_some()
    }

    /// How `version` stands to the marker that the cache has yet to reach.
    pub fn against_marker(&self, version: &str) -> Option<Ordering> {
        version::compare(version, &self.unreached()?.version)
    }

    pub fn is_short_of_marker(&self) -> bool {
        self.against_marker(&self.version) == Some(Ordering::Less)
    }

    /// The cache is at the marker, and only the server's acceptance of a watch is missing.
    pub fn is_at_marker(&self) -> bool {
        self.against_marker(&self.version) == Some(Ordering::Equal)
    }

    /// The marker's version has no order, so no event can show that it has been passed.
    pub fn is_marker_out_of_reach(&self) -> bool {
        self.unreached().is_some() && self.against_marker(&self.version).is_none()
    }

    /// No request is owed but the next watch.
    pub fn is_settled(&self) -> bool {
        matches!(self.verification, Verification::Trusted) && self.unreached().is_none()
    }

    /// The cache holds all that the server did at the marker. Gives the time that this proves.
    pub fn reach_marker(&mut self, cache: &impl Cache) -> Result<Option<Millis>, Diverged> {
        self.verification.conclude(cache, !self.is_marker_out_of_reach())?;
        self.backlog = None;
        Ok(self.marker.as_mut().map(|(marker, reached)| {
            *reached = true;
            marker.asked
        }))
    }

    /// How many revisions lie between the cache and the marker.
    fn revisions_behind(&self) -> u64 {
        self.unreached().map_or(0, |marker| version::distance(&self.version, &marker.version))
    }

    /// What the silence at the end of `run` proves, for a selector on a kind without a watch cache.
    ///
    /// The server replays such a watch from etcd, and says nothing of what the selector leaves out.
    /// The cluster is taken to write at most one revision a millisecond, and the server to replay two.
    pub fn proof_without_watch_cache(&self, run: &Run) -> Proof {
        let Some((marker, _)) = &self.marker else { return Proof::Nothing };
        let (silence, known) = (run.final_silence(), self.revisions_behind());
        if silence >= known.saturating_add(run.started.saturating_sub(marker.asked)) {
            Proof::CurrentAt(run.due)
        } else if silence >= known {
            Proof::CurrentAt(marker.asked)
        } else {
            Proof::Nothing
        }
    }

    /// Events have come in `run`. They are old ones if they are short of the marker, or overdue.
    pub fn note_events(&mut self, run: &Run, now: Millis) {
        if self.is_short_of_marker() || run.is_overdue(now) {
            self.backlog.get_or_insert(Backlog { since: now.min(run.due), is_reported: false });
        }
    }

    pub fn backlog_since(&self) -> Option<Millis> {
        self.backlog.as_ref().map(|backlog| backlog.since)
    }

    /// Tells, once for each backlog, that it is to be reported.
    pub fn claim_backlog_report(&mut self) -> bool {
        self.backlog.as_mut().is_some_and(|backlog| !std::mem::replace(&mut backlog.is_reported, true))
    }
}
