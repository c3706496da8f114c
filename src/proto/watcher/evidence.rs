//! What a small list or the end of a watch proves, and what to ask when it proves too little.

use super::confirmation::{CacheAnswer, Step};
use super::exchange::{Ending, Page, Run};
use super::following::{Marker, Proof};
use super::probing::PROBE_LEAD;
use super::verification::{Diverged, Sample, Verification};
use super::{Phase, Stage, Watcher};
use crate::proto::cache::Cache;
use crate::proto::clock::Millis;
use crate::proto::version;
use std::cmp::Ordering;

/// A watch that was silent for this long before it was due had nothing left to send.
const DRAINED_AFTER: Millis = 300;
/// A watch whose head takes longer than this may have been answered by a gateway.
const LATE_ANSWER: Millis = 500;
/// One batch of a replay from etcd. It is never worth a list.
const SHORT_REPLAY: u64 = 1000;

const UNPROVEN: &str = "a watch cannot show that the cache is current; listing again";
const FAR_BEHIND: &str = "the resourceVersion is far behind the server's; listing again";

impl<C: Cache> Watcher<C> {
    /// The answer to a check.
    pub(super) fn end_check(&mut self, run: &Run, page: Page) -> Result<Phase, Ending> {
        let Stage::Following(following) = &mut self.stage else { return Ok(self.queue()) };
        let total = page.total();
        let sample = Sample::new(page.first, total, &page.end.version, &self.cache, following.version())?;
        following.verification.end_check(sample, self.freshness.is_too_old(self.now - run.started));
        if following.verification.accepts_evidence() {
            self.set_marker(Marker { version: page.end.version, asked: run.started, total })?;
        }
        Ok(self.after_small_list())
    }

    /// The answer to a probe, which was asked for when the cache was at `cached_version`.
    pub(super) fn end_probe(
        &mut self,
        asked: Millis,
        cached_version: &str,
        page: Page,
    ) -> Result<(), Ending> {
        if version::compare(&page.end.version, cached_version) == Some(Ordering::Less) {
            return Err(Diverged.into());
        }
        let (total, has_selectors) = (page.total(), self.probes_with_selectors());
        let Stage::Following(following) = &mut self.stage else { return Ok(()) };
        if !following.is_settled() {
            return Ok(());
        }
        // A cache that has passed the sample's version need not agree with it.
        if has_selectors
            && version::compare(following.version(), &page.end.version).is_some_and(Ordering::is_le)
        {
            following.verification = Verification::Checking(Box::new(Sample::routine(page.first, total)));
        }
        self.set_marker(Marker { version: page.end.version, asked, total })
    }

    /// The answer of a watch cache. One that is no further than we are has nothing for us.
    pub(super) fn end_cache_probe(&mut self, page: Page) -> Result<Phase, Ending> {
        let Stage::Following(following) = &mut self.stage else { return Ok(self.queue()) };
        let theirs = page.end.version;
        let answer = match (version::compare(&theirs, following.version()), following.against_marker(&theirs))
        {
            (Some(Ordering::Less | Ordering::Equal), _) if version::is_resumable(&theirs) => {
                CacheAnswer::Quiet
            }
            (Some(Ordering::Greater), Some(Ordering::Less | Ordering::Equal)) => CacheAnswer::Ahead,
            _ => CacheAnswer::Unclear,
        };
        self.confirmation.saw_watch_cache(answer);
        if following.take_cache_probe() && answer == CacheAnswer::Quiet {
            self.reach_marker()?;
        }
        Ok(self.queue())
    }

    pub(super) fn after_small_list(&mut self) -> Phase {
        if self.is_list_cheaper() { self.refresh_by_list(FAR_BEHIND) } else { self.queue() }
    }

    pub(super) fn end_on_time(&mut self, run: &Run) -> Result<Phase, Ending> {
        let proof = self.judge_silence(run);
        let step = match proof {
            Some(Proof::CurrentAt(time)) => self.take_silence(time.min(self.now))?,
            Some(Proof::Nothing) if self.freshness.needs_evidence(self.now) => Step::List,
            _ => Step::WatchAgain,
        };
        self.made_progress();
        Ok(if step == Step::List {
            self.refresh_by_list(UNPROVEN)
        } else if self.is_list_cheaper() {
            self.refresh_by_list(FAR_BEHIND)
        } else {
            self.renew(run, 0)
        })
    }

    pub(super) fn reach_marker(&mut self) -> Result<(), Ending> {
        if let Stage::Following(following) = &mut self.stage
            && let Some(time) = following.reach_marker(&self.cache)?
        {
            self.retry.clear_fruitless();
            self.freshness.add_proof(time, self.now);
        }
        Ok(())
    }

    /// Whether a watch can be expected to confirm a marker, though the query selects nothing new.
    pub(super) fn can_get_bookmarks(&self) -> bool {
        self.confirmation.has_watch_cache()
            && self.dialect.takes_watch_options()
            && self.settings.stale_after >= PROBE_LEAD
            && self.following().is_some_and(|following| !following.is_marker_out_of_reach())
    }

    fn set_marker(&mut self, marker: Marker) -> Result<(), Ending> {
        let Stage::Following(following) = &mut self.stage else { return Ok(()) };
        following.set_marker(marker);
        let is_there = following.against_marker(following.version()).is_some_and(Ordering::is_ge);
        if is_there && self.freshness.is_live() { self.reach_marker() } else { Ok(()) }
    }

    /// What a watch that ended on time shows of the server that served it. `None` if it was not silent.
    fn judge_silence(&mut self, run: &Run) -> Option<Proof> {
        // With no watch cache, the server is silent while it replays what the selectors leave out.
        let replays_silently = self.query.is_filtered() && !self.confirmation.has_watch_cache();
        let Stage::Following(following) = &mut self.stage else { return None };
        let was_late =
            !self.freshness.is_live() && run.answered.is_some_and(|time| time - run.started > LATE_ANSWER);
        if !following.verification.accepts_evidence() {
            None
        } else if run.final_silence() < DRAINED_AFTER {
            following.is_marker_out_of_reach().then_some(Proof::Nothing)
        } else if was_late && !following.verification.believes_late_answer() {
            None
        } else if run.compressed {
            Some(Proof::Nothing)
        } else if replays_silently {
            Some(following.proof_without_watch_cache(run))
        } else {
            Some(Proof::CurrentAt(run.due))
        }
    }

    /// The cache held all that the watch's server did at `time`.
    fn take_silence(&mut self, time: Millis) -> Result<Step, Ending> {
        let can_get_bookmarks = self.can_get_bookmarks();
        let Stage::Following(following) = &mut self.stage else { return Ok(Step::WatchAgain) };
        let step = match following.is_shown_current() {
            true => Step::Accept,
            false => self.confirmation.next_step(following.count_silent_watch(), can_get_bookmarks),
        };
        match step {
            Step::Accept => self.reach_marker()?,
            Step::AskWatchCache => following.want_cache_probe(),
            Step::WatchAgain | Step::List => {}
        }
        self.freshness.add_silence(time, step == Step::Accept, self.now);
        Ok(step)
    }

    /// With no watch cache nothing moves a quiet watch's version, so each renewal makes etcd read
    /// every revision since. Once those add up to more than a list reads, a list moves it.
    fn is_list_cheaper(&self) -> bool {
        let worth_replaying = |total: u64| (total.min(self.settings.stale_after) / 2).max(SHORT_REPLAY);
        !self.confirmation.has_watch_cache()
            && self.following().is_some_and(|at| at.replay_cost() > worth_replaying(at.total().unwrap_or(0)))
    }

    /// Lists again though nothing has failed, and stays `Live` meanwhile.
    fn refresh_by_list(&mut self, why: &'static str) -> Phase {
        self.note(why, String::new());
        let version = self.following().map_or("", |following| following.version()).into();
        self.plan_list();
        if let Stage::Listing(listing) = &mut self.stage {
            listing.compare_with(version, self.cache.count());
        }
        self.wait(self.list_cost.pause_left(self.now))
    }
}
