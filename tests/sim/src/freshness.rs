//! The promise that `live` is never far behind, and the documented ways round it.

use crate::cluster::{Cluster, OLD_WATCHES_LAST, View};
use crate::page::Page;
use crate::setup::{Selector, Setup};
use crate::{Time, Verdict, Violation};

/// The cluster has gone back in time, and the client has not listed it since.
#[derive(Default)]
struct Divergence {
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
    /// The last moment at which a watch was silent though it should not have been.
    misled_until: Option<Time>,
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

    /// Until `time`, a watch's silence is false: its end is forged, or its server is cut off.
    pub fn mislead_until(&mut self, time: Time) {
        self.misled_until = self.misled_until.max(Some(time));
    }

    /// All that the client could ask was answered by a server that is cut off, but for a list.
    pub fn excuse(&mut self, now: Time) {
        self.excused_until = Some(now);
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

    /// A list without the selectors shows only the version.
    pub fn probe_served(&mut self, cluster: &Cluster, version: u64) {
        self.divergence
            .iter_mut()
            .for_each(|divergence| divergence.is_hidden = cluster.server.revision() >= version);
    }

    /// Works out, without the client's help, whether a list of one object can show the divergence.
    pub fn check_served(&mut self, setup: &Setup, cluster: &Cluster, page: &Page, version: u64) {
        let Some(divergence) = &mut self.divergence else { return };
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
    pub fn check(&mut self, setup: &Setup, cluster: &Cluster, page: &Page, now: Time) -> Verdict {
        let (shown, bound) = (&page.shown, setup.settings.stale_after);
        let is_misled =
            self.has_diverged() || self.misled_until.is_some_and(|until| now <= until + 2 * bound);
        let allowed = bound + if is_misled { setup.grace() } else { 0 };
        let has_old_schema =
            page.shown_schemas.iter().flatten().any(|number| *number != cluster.schema.number);
        let schema_age = now - cluster.schema.since.max(self.excused_until.unwrap_or(0));
        let detail = match self.behind(cluster, shown, now) {
            _ if has_old_schema && schema_age > allowed + OLD_WATCHES_LAST => {
                "objects are shown as an old schema read them".into()
            }
            Some(behind) if behind <= allowed => return Ok(()),
            Some(behind) => format!("{behind} ms behind, where {allowed} are allowed"),
            None => "the cluster never held what is shown".into(),
        };
        Err(Violation("live is current", detail))
    }
}
