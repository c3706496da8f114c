//! The promise that `live` is never far behind, and the documented ways round it.

use crate::cluster::{Cluster, View};
use crate::page::Page;
use crate::setup::{Selector, Setup};
use crate::{Time, Verdict, Violation};

/// The cluster has gone back in time, and the client has not listed it since.
#[derive(Default)]
struct Divergence {
    /// Something told the client that a connection was broken.
    saw_break: bool,
    /// No check has been served since.
    owes_check: bool,
    /// The client has no way to know.
    is_hidden: bool,
    /// The list that the client is reading began on the cluster as it now is.
    list_is_new: bool,
    /// Changes from after the restore have been applied to a cache from before it.
    is_mixed: bool,
}

#[derive(Default)]
pub struct Freshness {
    divergence: Option<Divergence>,
    /// The last moment at which the client had no way to know that it was behind.
    excused_until: Option<Time>,
}

impl Freshness {
    pub fn has_diverged(&self) -> bool {
        self.divergence.is_some()
    }

    pub fn is_hidden(&self) -> bool {
        self.divergence.as_ref().is_some_and(|divergence| divergence.is_hidden)
    }

    pub fn cluster_went_back(&mut self, now: Time) {
        if self.is_hidden() {
            self.excused_until = Some(now);
        }
        let is_mixed = self.divergence.as_ref().is_some_and(|divergence| divergence.is_mixed);
        self.divergence = Some(Divergence { is_mixed, ..Divergence::default() });
    }

    /// A watch was cut short, and its end was held up until it looked like the server's own.
    pub fn end_was_forged(&mut self, now: Time) {
        self.excused_until = Some(now);
    }

    pub fn owes_check(&self) -> bool {
        self.divergence.as_ref().is_some_and(|divergence| divergence.owes_check)
    }

    pub fn saw_break(&mut self) {
        self.divergence
            .iter_mut()
            .for_each(|divergence| (divergence.saw_break, divergence.owes_check) = (true, true));
    }

    pub fn view_changed(&mut self) {
        self.divergence.iter_mut().for_each(|divergence| divergence.is_mixed = true);
    }

    pub fn list_served(&mut self) {
        self.divergence.iter_mut().for_each(|divergence| divergence.list_is_new = true);
    }

    pub fn list_ended(&mut self) {
        self.divergence.take_if(|divergence| divergence.list_is_new);
    }

    /// The whole outage fell between two requests, so this watch looks like any renewal.
    pub fn watch_served(&mut self) {
        self.divergence.iter_mut().for_each(|divergence| divergence.is_hidden |= !divergence.saw_break);
    }

    /// Works out, without the client's help, whether a list of one object can show the divergence.
    pub fn check_served(&mut self, setup: &Setup, cluster: &Cluster, page: &Page, version: u64) {
        let Some(divergence) = &mut self.divergence else { return };
        divergence.owes_check = false;
        let (mut replayed, mut by_uid) = (page.cache, page.from_snapshot);
        for (_, key, item) in cluster.log.iter().filter(|(written, ..)| *written > version) {
            (replayed[*key], by_uid[*key]) = (*item, false);
        }
        let count = |view: &View| view.iter().flatten().count();
        let first = cluster.view().iter().enumerate().find_map(|(key, item)| Some((key, (*item)?)));
        let first_agrees = first.is_none_or(|(key, first)| {
            replayed[key].is_some_and(|held| held == first || (by_uid[key] && held.uid == first.uid))
        });
        // With a selector, a page does not say how many objects remain.
        let is_counted = setup.selector == Selector::None || first.is_none();
        divergence.is_hidden = cluster.server.revision() >= version
            && first_agrees
            && (!is_counted || count(&replayed) == count(cluster.view()));
    }

    /// How long ago the cluster last held what is shown; `None` if it never did.
    fn behind(&mut self, cluster: &Cluster, shown: &View, now: Time) -> Option<Time> {
        if self.is_hidden() {
            self.excused_until = Some(now);
        }
        // A mix of two histories is as old as the moment at which they parted.
        let is_mixed = self.divergence.as_ref().is_some_and(|divergence| divergence.is_mixed);
        let parted = is_mixed.then_some(cluster.restored_at);
        cluster.true_until(shown, now).max(self.excused_until).max(parted).map(|time| now - time)
    }

    /// To be called whenever the page says `live`.
    pub fn check(&mut self, setup: &Setup, cluster: &Cluster, shown: &View, now: Time) -> Verdict {
        let allowed = setup.settings.stale_after;
        let detail = match self.behind(cluster, shown, now) {
            Some(behind) if behind <= allowed => return Ok(()),
            Some(behind) => format!("{behind} ms behind, where {allowed} are allowed"),
            None => "the cluster never held what is shown".into(),
        };
        Err(Violation("live is current", detail))
    }
}
