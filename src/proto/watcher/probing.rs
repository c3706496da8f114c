//! The probe that is made while a watch is open, just before the watch's last bookmark is due.
//!
//! It only saves time and requests. If it fails or comes late it is dropped, and the watcher makes
//! an ordinary probe after the watch, which also reports what is wrong.

use super::confirmation::BOOKMARK_SECONDS;
use super::exchange::{EarlyProbe, Ending, Exchange, Item, Purpose, Run};
use super::{Phase, Watcher};
use crate::proto::cache::Cache;
use crate::proto::clock::Millis;
use crate::proto::object::Decoder;
use crate::proto::request::{Lane, Request, Response};

/// How long before a watch's end its probe is made. A shorter watch has none.
pub(super) const PROBE_LEAD: Millis = (BOOKMARK_SECONDS + 1) * 1000;

impl<C: Cache> Watcher<C> {
    /// Names the probe that is wanted or running beside the open watch.
    ///
    /// Get a lane for `Need::default()`, call `start_probe` and make that request. Pass on what comes
    /// of it with the methods `handle_probe_…`. Drop it when this gives anything else.
    pub fn probe_ticket(&self) -> Option<u32> {
        match &self.open()?.probe {
            EarlyProbe::Queued(ticket) => Some(*ticket),
            EarlyProbe::Open { exchange, .. } => Some(exchange.ticket),
            EarlyProbe::NotYet | EarlyProbe::Over => None,
        }
    }

    /// Starts the request that `probe_ticket` announced. `None` if it is no longer wanted.
    pub fn start_probe(&mut self, now: Millis) -> Option<Request> {
        self.handle_timeout(now);
        let cached_version = self.following()?.version().into();
        let Phase::Open(Exchange { probe, .. }) = &mut self.phase else { return None };
        let EarlyProbe::Queued(ticket) = *probe else { return None };
        let exchange = Box::new(Exchange::new(ticket, Run::new(Purpose::Probe, Lane::Turn, self.now, 0)));
        *probe = EarlyProbe::Open { exchange, cached_version };
        Some(self.request(self.probe_request()))
    }

    pub fn handle_probe_response(&mut self, now: Millis, response: Response) {
        self.retry.obey_retry_after(response.retry_after, now);
        self.read_probe(now, |probe, decoder, _| {
            let is_success = probe.answer(response, decoder.limits.max_object_bytes, now)?;
            if is_success { Ok(()) } else { Err(Ending::Done) }
        });
    }

    pub fn handle_probe_data(&mut self, now: Millis, chunk: &[u8]) {
        self.read_probe(now, |probe, decoder, cache| {
            probe.receive(chunk, now)?;
            read_items(probe, decoder, cache)
        });
    }

    pub fn handle_probe_end(&mut self, now: Millis) {
        self.read_probe(now, |probe, decoder, cache| {
            probe.close(decoder)?;
            read_items(probe, decoder, cache)?;
            Err(probe.ending())
        });
    }

    pub fn handle_probe_failure(&mut self, now: Millis) {
        self.read_probe(now, |_, _, _| Err(Ending::Done));
    }

    /// When the open watch's probe is to be asked for.
    pub(super) fn probe_time(&self, open: &Exchange) -> Option<Millis> {
        let is_wanted = matches!(open.probe, EarlyProbe::NotYet)
            && open.is_watching()
            && self.following()?.is_settled()
            && self.dialect.substitute(Purpose::Probe) == Purpose::Probe;
        open.run.due.checked_sub(PROBE_LEAD).filter(|time| is_wanted && *time >= open.run.started)
    }

    pub(super) fn queue_probe(&mut self) {
        if let Phase::Open(open) = &mut self.phase {
            self.last_ticket = self.last_ticket.wrapping_add(1);
            open.probe = EarlyProbe::Queued(self.last_ticket);
        }
    }

    fn read_probe(
        &mut self,
        now: Millis,
        step: impl FnOnce(&mut Exchange, &mut Decoder, &C) -> Result<(), Ending>,
    ) {
        self.handle_timeout(now);
        let Phase::Open(Exchange { probe, .. }) = &mut self.phase else { return };
        let EarlyProbe::Open { exchange, cached_version } = probe else { return };
        let Err(ending) = step(exchange, &mut self.decoder, &self.cache) else { return };
        let (asked, cached_version) = (exchange.run.started, std::mem::take(cached_version));
        *probe = EarlyProbe::Over;
        if let Ending::Page(page) = ending
            && let Err(ending) = self.end_probe(asked, &cached_version, *page)
        {
            self.end_exchange(ending);
        }
    }
}

/// The exchange keeps the first object and the count, which is all that a probe needs.
fn read_items(probe: &mut Exchange, decoder: &mut Decoder, cache: &impl Cache) -> Result<(), Ending> {
    while let Some(item) = probe.next_item(decoder, &mut &[][..])? {
        if matches!(item, Item::Columns(json) if cache.fits_columns(&json) == Some(false)) {
            return Err(Ending::Done);
        }
    }
    Ok(())
}
