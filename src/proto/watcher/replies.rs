//! What an answer means: its items as they arrive, and its end when all went well.

use super::exchange::{Ending, Item, Page, Purpose, Run};
use super::following::{Following, Marker};
use super::listing::Endless;
use super::sockets::Cooldown;
use super::verification::Diverged;
use super::{Phase, Stage, Watcher};
use crate::proto::cache::Cache;
use crate::proto::clock::Millis;
use crate::proto::event::{Change, Event};
use crate::proto::object::Object;
use crate::proto::report::Cause;
use crate::proto::request::{Form, Lane, Response};
use crate::proto::status::Refusal;
use crate::proto::version;
use std::cmp::Ordering;

/// However quick a list is, a backlog gets this long to drain: a list loses the steps in between.
const MIN_BACKLOG_PATIENCE: Millis = 3000;
/// The pause before the next doorbell, which bounds the requests of a busy table.
const DOORBELL_PAUSE: Millis = 250;

const DIVERGED: &str = "the cluster is not in the state that the cache came from; listing again";

impl From<Diverged> for Ending {
    fn from(_: Diverged) -> Self {
        Self::Relist(DIVERGED)
    }
}

impl From<Endless> for Ending {
    fn from(_: Endless) -> Self {
        Self::Unusable(Cause::EndlessList)
    }
}

impl<C: Cache> Watcher<C> {
    pub fn handle_response(&mut self, now: Millis, response: Response) {
        self.handle(now, |watcher| watcher.read_head(response));
    }

    pub fn handle_data(&mut self, now: Millis, chunk: &[u8]) {
        self.handle(now, |watcher| watcher.read_chunk(chunk));
    }

    /// The body ended cleanly, or a WebSocket closed with 1000.
    pub fn handle_end(&mut self, now: Millis) {
        self.handle(now, Self::read_end);
    }

    /// The request could not be made, or its connection broke.
    pub fn handle_failure(&mut self, now: Millis) {
        self.handle(now, |watcher| watcher.open().map_or(Ok(()), |open| Err(open.failure(watcher.now))));
    }

    /// Deadlines come first, and may end the exchange: after a sleep, its bytes are long out of date.
    fn handle(&mut self, now: Millis, step: impl FnOnce(&mut Self) -> Result<(), Ending>) {
        self.handle_timeout(now);
        if let Err(ending) = step(self) {
            self.end_exchange(ending);
        }
    }

    fn read_head(&mut self, response: Response) -> Result<(), Ending> {
        let Phase::Open(open) = &mut self.phase else { return Ok(()) };
        if !open.answer(response, self.settings.limits.max_object_bytes, self.now)? {
            // The exchange may be dropped before its body is read.
            self.retry.obey_retry_after(response.retry_after, self.now);
        } else if open.run.lane == Lane::Socket {
            self.sockets = Cooldown::default();
            self.pacing.sockets().opened(self.now);
        } else if let Stage::Listing(listing) = &mut self.stage
            && listing.is_at_first_page()
        {
            listing.begin(open.run.started);
            self.begin_list();
        }
        Ok(())
    }

    fn begin_list(&mut self) {
        // Objects from lists that were given up stay until one ends.
        if self.cache.count() / 2 > self.settings.limits.max_objects {
            self.cache.clear();
        }
        self.cache.begin_list();
        // A CRD's column can get another path and keep its definition.
        if self.decoder.reads_tables() && self.query.may_be_custom() {
            self.cache.forget_cells();
        }
        if self.decoder.reads_tables() && self.dialect.form() == Form::Object {
            self.cache.set_columns(b"[]");
        }
        self.retry.begin_list();
        self.freshness.mark_syncing();
    }

    fn read_chunk(&mut self, chunk: &[u8]) -> Result<(), Ending> {
        let Phase::Open(open) = &mut self.phase else { return Ok(()) };
        open.receive(chunk, self.now)?;
        let had_items = self.read_items(chunk)?;
        self.plan_next_page();
        if had_items { self.judge_backlog() } else { Ok(()) }
    }

    fn read_end(&mut self) -> Result<(), Ending> {
        let Phase::Open(open) = &mut self.phase else { return Ok(()) };
        if let Some(item) = open.close(&mut self.decoder)? {
            self.apply(item)?;
        }
        self.read_items(&[])?;
        let Phase::Open(open) = &mut self.phase else { return Ok(()) };
        Err(open.ending())
    }

    /// Tells whether there were any.
    #[inline(never)]
    fn read_items(&mut self, mut chunk: &[u8]) -> Result<bool, Ending> {
        let mut had_items = false;
        while let Phase::Open(open) = &mut self.phase
            && let Some(item) = open.next_item(&mut self.decoder, &mut chunk)?
        {
            self.apply(item)?;
            had_items = true;
        }
        Ok(had_items)
    }

    fn apply(&mut self, item: Item) -> Result<(), Ending> {
        match item {
            Item::Listed(object) => self.put_listed(&object),
            Item::Columns(json) => self.take_columns(&json),
            Item::Event(event, columns) => {
                columns.map_or(Ok(()), |json| self.take_columns(&json))?;
                self.apply_event(event)
            }
        }
    }

    /// The objects of a check or a probe stay out of the cache.
    fn put_listed(&mut self, object: &Object) -> Result<(), Ending> {
        if self.is_past_first(self.listed()) {
            return Ok(());
        }
        let (Stage::Listing(listing), Phase::Open(open)) = (&mut self.stage, &self.phase) else {
            return Ok(());
        };
        listing.note_object(object);
        if open.listed() == 1 {
            listing.check_page_start(object)?;
        }
        if self.listed() > Some(self.settings.limits.max_objects) {
            return Err(Ending::Unusable(Cause::TooMany));
        }
        self.cache.put(object);
        Ok(())
    }

    /// A CRD's columns can change while no object does, and only a list prints every row again.
    fn take_columns(&mut self, json: &[u8]) -> Result<(), Ending> {
        let in_list = self.following().is_none();
        let has_rows = self.listed().unwrap_or(self.cache.count()) > 0;
        let fits = !has_rows || self.cache.fits_columns(json).unwrap_or(in_list);
        if fits || in_list {
            self.cache.set_columns(json);
        }
        if fits { Ok(()) } else { Err(Ending::Relist("the table's columns have changed; listing again")) }
    }

    fn apply_event(&mut self, event: Event) -> Result<(), Ending> {
        let is_doorbell = self.dialect.form() != Form::Object
            && self.open().is_some_and(|open| open.run.lane == Lane::Socket);
        match event {
            Event::Bookmark(version) if self.is_replayed(&version) => {}
            Event::Changed(_, objects)
                if objects.last().is_some_and(|last| self.is_replayed(&last.resource_version)) => {}
            Event::Unknown(kind) => self.note("skipped an event of an unknown type", kind),
            Event::Error(status) => return Err(Ending::ErrorEvent(Refusal { cause: Cause::Api, status })),
            Event::Bookmark(version) => {
                let order = self.following().and_then(|following| following.against_marker(&version));
                self.confirmation.saw_bookmark(order.is_some_and(Ordering::is_ge));
                self.advance(&version, None)?;
            }
            Event::Changed(_, mut objects) if is_doorbell => {
                return Err(Ending::Doorbell(objects.pop().unwrap_or_default().resource_version));
            }
            Event::Changed(change, objects) => {
                for object in &objects {
                    self.advance(&object.resource_version, Some((change, object)))?;
                }
            }
        }
        Ok(())
    }

    /// Whether a watch that was rewound has yet to pass the version of the cache.
    fn is_replayed(&mut self, version: &str) -> bool {
        let (Stage::Following(following), Phase::Open(open)) = (&mut self.stage, &self.phase) else {
            return false;
        };
        following.rewind.accepted();
        open.run.rewound && version::compare(version, following.version()).is_some_and(Ordering::is_le)
    }

    /// Applies one event or bookmark, whatever its version: the stream's order is the truth.
    fn advance(&mut self, version: &str, change: Option<(Change, &Object)>) -> Result<(), Ending> {
        let order = self.following().and_then(|following| following.against_marker(version));
        if order == Some(Ordering::Greater) {
            self.reach_marker()?;
        }
        match change {
            Some((Change::Deleted, object)) => self.cache.remove(object),
            Some((_, object)) => self.cache.put(object),
            None => {}
        }
        if self.cache.count() > self.settings.limits.max_objects {
            return Err(Ending::Unusable(Cause::TooMany));
        }
        if let (Stage::Following(following), Phase::Open(open)) = (&mut self.stage, &mut self.phase)
            && following.advance(version, self.now)
        {
            open.run.advanced = true;
            self.made_progress();
        }
        if order == Some(Ordering::Equal) { self.reach_marker() } else { Ok(()) }
    }

    pub(super) fn made_progress(&mut self) {
        self.retry.made_progress();
        if self.freshness.is_live() {
            self.list_cost.paid_off();
        }
    }

    /// After some events: is this watch still the way to keep up?
    ///
    /// A list leaves the cache as far behind as the list takes. So once a backlog has lasted longer
    /// than that, a list is the quicker way back. While `Live`, no event is given up for it.
    fn judge_backlog(&mut self) -> Result<(), Ending> {
        let (Stage::Following(following), Phase::Open(open)) = (&mut self.stage, &self.phase) else {
            return Ok(());
        };
        if open.run.purpose != Purpose::Watch {
            return Ok(());
        }
        following.note_events(&open.run, self.now);
        if self.freshness.is_live() {
            return if open.run.is_overdue(self.now) { Err(Ending::Done) } else { Ok(()) };
        }
        let backlog = following.backlog_since().map_or(0, |since| self.now - since);
        if backlog > MIN_BACKLOG_PATIENCE.max(self.list_cost.duration() + self.list_cost.pause()) {
            return Err(Ending::Behind);
        }
        if self.freshness.is_too_old(backlog) {
            self.report_behind();
        }
        Ok(())
    }

    pub(super) fn end_exchange(&mut self, ending: Ending) {
        let Phase::Open(open) = &self.phase else { return };
        let run = open.run;
        let is_on_time = matches!(ending, Ending::Closed) && run.has_lasted(self.now);
        let broke = !is_on_time && !matches!(ending, Ending::Done | Ending::Doorbell(_));
        match &mut self.stage {
            Stage::Listing(listing) => listing.spend(&run),
            Stage::Following(following) if run.purpose == Purpose::Watch => {
                if is_on_time {
                    following.rewind.accepted();
                }
                following.end_watch(run, broke, self.now);
            }
            Stage::Following(_) => {}
        }
        let next = match ending {
            Ending::Page(page) => self.end_list_request(&run, *page),
            Ending::Closed if is_on_time => self.end_on_time(&run),
            Ending::Doorbell(version) => Ok(self.ring(version)),
            Ending::Done => Ok(self.renew(&run, if run.lane == Lane::Turn { DOORBELL_PAUSE } else { 0 })),
            failure => Err(failure),
        };
        self.phase = next.unwrap_or_else(|failure| self.recover(&run, failure));
    }

    fn end_list_request(&mut self, run: &Run, page: Page) -> Result<Phase, Ending> {
        self.retry.credentials_accepted();
        match run.purpose {
            Purpose::Check => self.end_check(run, page),
            Purpose::CacheProbe => self.end_cache_probe(page),
            Purpose::Probe => {
                let cached_version = self.following().map_or("", Following::version).to_owned();
                self.end_probe(run.started, &cached_version, page)?;
                Ok(self.after_small_list())
            }
            _ => self.end_page(page),
        }
    }

    fn end_page(&mut self, Page { first, count, end }: Page) -> Result<Phase, Ending> {
        let is_cut = self.is_past_first(self.listed());
        let Stage::Listing(listing) = &mut self.stage else { return Ok(self.queue()) };
        let token = if is_cut { String::new() } else { end.continue_token.clone() };
        let Some(listed) = listing.end_page(first.as_ref(), count, token)? else {
            return Ok(self.turn_page(&end.continue_token));
        };
        self.list_cost.record(listing.duration().unwrap_or(0), self.now);
        self.cache.end_list();
        self.has_more = is_cut;
        if let Some(found_changes) = listing.found_changes(self.cache.count()) {
            self.confirmation.saw_list(found_changes);
        }
        self.dialect.end_list();
        self.retry.clear_fruitless();
        self.stage = Stage::Following(if listed.interrupted {
            Following::unverified(end.version)
        } else {
            self.freshness.add_proof(listed.asked, self.now);
            Following::listed(Marker { version: end.version, asked: listed.asked, total: None })
        });
        Ok(self.wait_for_poll())
    }

    /// Goes on after a watch that is over through no fault.
    pub(super) fn renew(&mut self, run: &Run, delay: Millis) -> Phase {
        if let Stage::Following(following) = &mut self.stage {
            following.verification.end_watch();
            if !version::is_resumable(following.version()) {
                self.plan_list();
            }
        }
        self.wait_after_watch(run, delay)
    }

    /// A WebSocket cannot ask for a Table or for metadata, but it can serve as a doorbell: its
    /// first event says that a short fetch is due.
    fn ring(&mut self, version: String) -> Phase {
        if let Stage::Following(following) = &mut self.stage {
            following.announced = Some(version);
        }
        self.queue()
    }
}
