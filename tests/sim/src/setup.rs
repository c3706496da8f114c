//! What a seed fixes for a whole run: the query, the client's settings, the server and the link.

use crate::Time;
use crate::servers::Routing;
use fastrand::Rng;
use kubetide::proto::{BackoffSettings, Form, Query, Settings};
use kubetide_server::Config;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Pod,
    /// Has no watch cache: no bookmarks, and a slow, silent replay.
    Event,
    /// Comes from a CRD.
    Widget,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selector {
    None,
    Label,
    Field,
}

/// Which lanes the page's connection budget has to give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lanes {
    Streams,
    Sockets,
    Turns,
    /// Other tabs come and go.
    Changing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proxy {
    Transparent,
    /// Sends the head only with the first of the body.
    HoldsHeaders,
    /// Sends nothing until the response has ended.
    Buffers,
}

/// A way of asking that the server refuses, as aggregated servers and narrow roles do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quirk {
    RefusesLimit,
    RefusesBookmarks,
    NeedsSelector,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub kind: Kind,
    pub form: Form,
    pub selector: Selector,
    pub one_namespace: bool,
    pub settings: Settings,
    pub server: Config,
    pub routing: Routing,
    /// As before 1.31: a kind that nobody writes to gets no bookmark.
    pub is_old_server: bool,
    /// A proxy ends every WebSocket with no close frame.
    pub drops_close_frames: bool,
    pub quirk: Option<Quirk>,
    pub lanes: Lanes,
    pub is_hidden: bool,
    pub proxy: Proxy,
    /// The most that one hop takes on a healthy link.
    pub latency: Time,
    /// A server may send fewer items than `limit`. That gives a handful of objects several pages.
    pub page_size: u32,
    /// The mean time between writes.
    pub write_gap: Time,
    /// How many bytes of filler each object has.
    pub padding: usize,
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Setup {
    pub fn new(rng: &mut Rng) -> Self {
        let stale_after = pick(rng, &[5000, 10_000, 30_000]);
        let backoff = with!(BackoffSettings::default(), max: pick(rng, &[2000, 30_000]));
        Self {
            kind: pick(rng, &[Kind::Pod, Kind::Event, Kind::Widget]),
            form: pick(rng, &[Form::Object, Form::Object, Form::Metadata, Form::Table, Form::MetadataTable]),
            selector: pick(rng, &[Selector::None, Selector::None, Selector::Label, Selector::Field]),
            one_namespace: rng.bool(),
            settings: with!(
                Settings::default(),
                stale_after: stale_after,
                connect_timeout: pick(rng, &[5000, 30_000]),
                resync: (rng.u8(..5) == 0).then(|| rng.u64(stale_after / 2..stale_after * 3)),
                backoff: backoff,
                can_refresh: rng.bool(),
                seed: rng.u64(..),
            ),
            server: Config {
                seed: rng.u64(..),
                history: pick(rng, &[4, 1000, 1000]),
                // Versions soon gain a digit, or pass what a double can hold.
                first_revision: pick(rng, &[1, 85, 99_980, (1 << 53) - 15]),
            },
            routing: match rng.u8(..10) {
                0 | 1 => Routing::RoundRobin(rng.usize(2..=3)),
                2 => Routing::Random,
                3 => Routing::Split,
                _ => Routing::OneServer,
            },
            is_old_server: rng.u8(..3) == 0,
            drops_close_frames: rng.u8(..5) == 0,
            quirk: (rng.u8(..10) == 0)
                .then(|| pick(rng, &[Quirk::RefusesLimit, Quirk::RefusesBookmarks, Quirk::NeedsSelector])),
            is_hidden: rng.u8(..5) == 0,
            lanes: pick(
                rng,
                &[Lanes::Streams, Lanes::Streams, Lanes::Sockets, Lanes::Turns, Lanes::Changing],
            ),
            proxy: match rng.u8(..10) {
                0 => Proxy::Buffers,
                1 | 2 => Proxy::HoldsHeaders,
                _ => Proxy::Transparent,
            },
            latency: pick(rng, &[2, 20, 60]),
            page_size: pick(rng, &[2, 4, 500]),
            write_gap: stale_after / pick(rng, &[1, 3, 8]),
            padding: 0,
        }
    }

    /// How much longer than `stale_after` it may take to notice that watches say too little.
    pub fn grace(&self) -> Time {
        (self.settings.stale_after / 3).clamp(5000, 10_000)
    }

    pub fn is_table(&self) -> bool {
        matches!(self.form, Form::Table | Form::MetadataTable)
    }

    pub fn has_bookmarks(&self) -> bool {
        self.kind != Kind::Event && self.quirk != Some(Quirk::RefusesBookmarks)
    }

    pub fn query(&self) -> Query {
        let (group, plural, kind, field) = match self.kind {
            Kind::Pod => ("", "pods", "Pod", "spec.nodeName=in"),
            Kind::Event => ("", "events", "Event", "reason=in"),
            Kind::Widget => ("example.com", "widgets", "Widget", "spec.nodeName=in"),
        };
        let only_if = |wanted: bool, text: &str| if wanted { text.to_owned() } else { String::new() };
        with!(
            Query::default(),
            group: group.into(),
            version: "v1".into(),
            plural: plural.into(),
            kind: kind.into(),
            namespace: only_if(self.one_namespace, "a"),
            label_selector: only_if(self.selector == Selector::Label, "side in (in)"),
            field_selector: only_if(self.selector == Selector::Field, field),
            form: self.form,
        )
    }
}
