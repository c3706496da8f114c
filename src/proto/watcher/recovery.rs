//! What each failure means, and what is tried next.

use super::confirmation::CacheAnswer;
use super::exchange::{Ending, Exchange, Purpose, Run};
use super::{Phase, Stage, Watcher};
use crate::proto::cache::Cache;
use crate::proto::clock::Millis;
use crate::proto::json;
use crate::proto::report::{Cause, Fault, Report};
use crate::proto::request::Lane;
use crate::proto::status::{Refusal, Status};

/// A watch that ends sooner than this, with nothing, did not work.
const SHORT_LIFE: Millis = 1000;
/// A 410 this soon after the last evidence is the answer to a renewal.
const RENEWAL: Millis = 2000;
/// A page that is cut off after this long may have met a limit on the time of a request. The API
/// server's own is a minute.
const LONG_PAGE: Millis = 25_000;
/// A quick list whose version expires is reported only when this many have led nowhere.
const QUIET_LISTS: u32 = 3;

/// A watch that began within this time after a list is the one that followed it.
const JUST_LISTED: Millis = 1000;

impl<C: Cache> Watcher<C> {
    #[cold]
    pub(super) fn recover(&mut self, run: &Run, failure: Ending) -> Phase {
        self.retry.credit_time_live(self.freshness.live_since(), self.now);
        match failure {
            Ending::Broke(cause) => self.broke(run, cause),
            Ending::Refused(refusal) => self.refused(run, refusal),
            Ending::ErrorEvent(refusal) => {
                self.count_fruitless(run);
                self.refused(run, refusal)
            }
            Ending::Unusable(_) if run.purpose == Purpose::CacheProbe => self.skip_cache_probe(),
            Ending::Unusable(_) if self.lacks_selectors(run) => self.stop_probing(),
            Ending::Unusable(cause) => self.unusable(cause),
            Ending::Relist(why) => {
                self.freshness.mark_stale();
                self.relist(why)
            }
            Ending::Behind => {
                self.report_behind();
                self.note("a list is quicker than the backlog of changes; listing again", String::new());
                self.plan_list();
                self.wait_after_setback(0)
            }
            _ => self.ended_early(run),
        }
    }

    /// Servers and proxies close watches for their own reasons. That is no fault, and no evidence.
    /// The check can wait for the end of the next watch, since the old evidence keeps ageing.
    fn ended_early(&mut self, run: &Run) -> Phase {
        let worked = run.advanced || self.now - run.started >= SHORT_LIFE;
        let tolerated =
            if self.freshness.is_live() { worked || !self.retry.has_waited() } else { run.advanced };
        if !tolerated {
            return self.broke(run, Cause::CutShort);
        }
        self.owe_check();
        if worked {
            return self.wait_after_setback(self.settings.backoff.initial.min(SHORT_LIFE));
        }
        self.retry.count_fruitless();
        self.back_off()
    }

    /// The connection failed, fell silent or ended too soon.
    fn broke(&mut self, run: &Run, cause: Cause) -> Phase {
        if run.lane == Lane::Socket && run.answered.is_none() {
            // A browser hides why a WebSocket did not open. A fetch will work, or tell the cause.
            self.note("a WebSocket did not open; using fetch", String::new());
            self.sockets.failed(self.now);
            self.pacing.sockets().failed(self.now);
            self.owe_check();
            return self.queue();
        }
        if run.answered.is_some() {
            self.count_fruitless(run);
        }
        let count = self.open().map_or(0, Exchange::listed);
        let was_arriving = run.purpose == Purpose::Page && count > 0 && cause != Cause::Silence;
        if was_arriving && self.now - run.started >= LONG_PAGE {
            self.dialect.shrink_pages(count);
            self.plan_list();
        }
        self.fail(cause, 0, String::new())
    }

    /// Resuming would meet the same bytes again, even after the object was mended or deleted.
    fn unusable(&mut self, cause: Cause) -> Phase {
        if cause == Cause::EndlessList {
            self.dialect.stop_paging();
        }
        self.plan_list();
        self.retry.slow_down();
        self.fail(cause, if cause == Cause::WebPage { 200 } else { 0 }, String::new())
    }

    fn refused(&mut self, run: &Run, Refusal { cause, status }: Refusal) -> Phase {
        let Status { code, message, retry_after } = status;
        self.retry.obey_retry_after(retry_after, self.now);
        let from_api = cause == Cause::Api;
        let continued = matches!(&self.stage, Stage::Listing(listing) if !listing.is_at_first_page());
        let may_be_the_way = matches!(code, 400 | 405 | 406 | 415 | 416 | 422 | 501);
        match (code, run.purpose) {
            _ if cause == Cause::Redirect => _ = self.retry.credentials_refused(),
            (401, _) if self.retry.credentials_refused() && self.settings.can_refresh => {
                self.note("the credentials were refused; asking for new ones", String::new());
                return self.wait(0);
            }
            (_, Purpose::CacheProbe) if may_be_the_way || code == 403 => return self.skip_cache_probe(),
            _ if self.lacks_selectors(run) && (may_be_the_way || code == 403) => return self.stop_probing(),
            (403, Purpose::Watch) if self.polling.watch_refused(code, self.now) => {
                return self.start_polling(run);
            }
            // If a probe was refused, it was not for its lack of selectors.
            (403, _) => self.dialect.allow_probes(true),
            (_, Purpose::Page) if continued && (may_be_the_way || code == 410) => {
                self.dialect.lose_token();
                self.plan_list();
                return self.expired("the list cannot be continued; listing again");
            }
            // A cluster that went back in time fails a token from its future, for ever.
            (500.., Purpose::Page) if continued && from_api => self.retry.count_fruitless(),
            (410, Purpose::Watch) => return self.version_expired(run),
            _ if may_be_the_way => {
                let form = self.dialect.form();
                if self.dialect.ask_more_plainly(run.purpose, code, from_api) {
                    self.note("the request was refused; asking more plainly", message);
                    if self.dialect.form() != form {
                        self.plan_list();
                    }
                    return self.wait(0);
                }
                match (code, run.purpose) {
                    (405 | 501, Purpose::Watch) if self.polling.watch_refused(code, self.now) => {
                        return self.start_polling(run);
                    }
                    // The selectors passed in a list, so the version is the likely cause.
                    (400 | 422, Purpose::Watch) => self.plan_list(),
                    (400 | 405 | 422, _) if from_api => return self.give_up(cause, code, message),
                    _ => {}
                }
            }
            // A kind can be removed only if its group has a dot, as every extension's must.
            (404, _) if from_api && self.query.group.contains('.') => {
                self.plan_list();
                if run.purpose == Purpose::Page && !continued {
                    self.cache.clear();
                } else if !self.retry.has_listed() {
                    self.freshness.mark_stale();
                    return self.relist("the kind may have been removed; listing again");
                }
            }
            _ => {}
        }
        if cause == Cause::Redirect || matches!(code, 400..=405 | 422) {
            self.retry.slow_down();
        }
        self.fail(cause, code, message)
    }

    /// Unless a list has only just worked, the right to list may have gone too, so one is made at once.
    fn start_polling(&mut self, refused: &Run) -> Phase {
        self.note("a watch is not allowed; polling", String::new());
        let follows_list = refused.started <= self.list_cost.ended() + JUST_LISTED;
        if self.freshness.is_live() && follows_list { self.wait_for_poll() } else { self.wait(0) }
    }

    fn lacks_selectors(&self, run: &Run) -> bool {
        run.purpose == Purpose::Probe && !self.probes_with_selectors()
    }

    /// More watches follow, and then a list.
    fn skip_cache_probe(&mut self) -> Phase {
        self.confirmation.saw_watch_cache(CacheAnswer::Unclear);
        if let Stage::Following(following) = &mut self.stage {
            following.take_cache_probe();
        }
        self.wait(0)
    }

    fn stop_probing(&mut self) -> Phase {
        self.note("a list without the selectors did not work; keeping them", String::new());
        self.dialect.allow_probes(false);
        self.wait(0)
    }

    /// A 410. A kind without bookmarks gets one at a renewal, however healthy the watch: the
    /// cache was current a moment ago, so it stays live while it is listed.
    fn version_expired(&mut self, run: &Run) -> Phase {
        let is_trusted = self.following().is_some_and(|at| at.verification.accepts_evidence());
        if run.advanced || !is_trusted || !self.freshness.was_heard_within(RENEWAL, self.now) {
            self.freshness.mark_stale();
        }
        self.plan_list();
        self.expired("the resourceVersion is too old; listing again")
    }

    /// The server has forgotten a version or a token. That is part of the protocol, unless lists
    /// are too slow ever to get ahead of it.
    fn expired(&mut self, why: &'static str) -> Phase {
        let (lists, duration) = (self.list_cost.in_a_row(), self.list_cost.duration());
        if lists < QUIET_LISTS && (lists == 0 || !self.freshness.is_too_old(duration)) {
            return self.relist(why);
        }
        // `to_string` would bring the formatting machinery into the wasm.
        let mut seconds = Vec::new();
        json::push_number(&mut seconds, duration.div_ceil(1000));
        self.fail(Cause::ListExpired, 410, String::from_utf8(seconds).unwrap_or_default())
    }

    /// Lists again, with no error. Two lists in a row have a backoff between them.
    fn relist(&mut self, why: &'static str) -> Phase {
        self.note(why, String::new());
        self.plan_list();
        if !self.retry.has_listed() {
            return self.wait_after_setback(0);
        }
        self.freshness.mark_stale();
        self.back_off()
    }

    fn count_fruitless(&mut self, run: &Run) {
        if run.purpose == Purpose::Watch && !run.advanced {
            self.retry.count_fruitless();
        }
    }

    pub(super) fn owe_check(&mut self) {
        match &mut self.stage {
            Stage::Listing(listing) => listing.interrupt(),
            Stage::Following(following) => following.owe_check(),
        }
    }

    /// Reports a fault, and waits before the next try.
    fn fail(&mut self, cause: Cause, status: u16, detail: String) -> Phase {
        let starts_over = matches!(&self.stage, Stage::Listing(listing) if listing.is_at_first_page());
        if self.retry.take_too_fruitless() || starts_over {
            self.plan_list();
        }
        self.interrupt();
        if !self.retry.count_failure() {
            return self.give_up(cause, status, detail);
        }
        self.report(cause, status, detail, true);
        self.freshness.mark_broken();
        self.back_off()
    }

    fn back_off(&mut self) -> Phase {
        let delay = self.retry.next_delay(&mut self.rng);
        self.wait_after_setback(delay)
    }

    fn give_up(&mut self, cause: Cause, status: u16, detail: String) -> Phase {
        self.report(cause, status, detail, false);
        self.freshness.mark_broken();
        Phase::Failed
    }

    /// Reports it once for each backlog.
    pub(super) fn report_behind(&mut self) {
        self.freshness.mark_stale();
        if let Stage::Following(following) = &mut self.stage
            && following.claim_backlog_report()
        {
            self.report(Cause::Behind, 0, String::new(), true);
        }
    }

    pub(super) fn report(&mut self, cause: Cause, http_status: u16, detail: String, retrying: bool) {
        self.reports.push(Report::Fault(Fault { cause, http_status, detail, retrying }));
    }
}
