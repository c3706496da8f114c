//! Everything that can go wrong, each as a name and what it does to the world.

use crate::Time;
use crate::cluster::OLD_WATCHES_LAST;
use crate::link::Limit;
use crate::network::{Connection, Damage, Obstacle, status_json};
use crate::setup::{Kind, pick};
use crate::world::{Weather, World};
use fastrand::Rng;
use kubetide::proto::Watcher;

pub type Fault = (&'static str, fn(&mut World));

pub const FAULTS: &[Fault] = &[
    ("a cut connection", |w| w.damage(Damage::Cut)),
    ("a connection closed early", |w| w.damage(Damage::Close)),
    ("a half-open connection", |w| w.damage(Damage::HalfOpen)),
    ("a garbled line", |w| w.damage(Damage::Garble)),
    ("a delay", |w| {
        let until = w.now + w.span();
        w.on_connection(|connection, _, _| connection.delayed_until = until);
    }),
    ("a link slower than the changes", |w| w.congest()),
    ("a connection that trickles", |w| {
        let gap = w.span() / 2;
        w.on_connection(|connection, _, _| connection.trickle = gap);
    }),
    ("an unknown event, CRLF and a blank line", |w| {
        w.on_connection(|c, rng, now| c.interject("{\"type\":\"NEWS\",\"object\":{}}\r\n\n", rng, now));
    }),
    ("an ERROR event", |w| {
        w.on_connection(|connection, rng, now| {
            let status = status_json(pick(rng, &[410, 429, 500, 504]));
            connection.interject(&format!("{{\"type\":\"ERROR\",\"object\":{status}}}\n"), rng, now);
        });
    }),
    ("an unreachable server", |w| w.obstruct(Obstacle::Unreachable)),
    ("requests that hang", |w| w.obstruct(Obstacle::Blackhole)),
    ("401", |w| w.obstruct(Obstacle::Status(401, None))),
    ("403", |w| w.obstruct(Obstacle::Status(403, None))),
    ("410", |w| w.obstruct(Obstacle::Status(410, None))),
    ("429 or 503 with Retry-After", |w| {
        let obstacle = Obstacle::Status(pick(&mut w.rng, &[429, 503]), Some(w.rng.u64(1..=8) * 1000));
        w.obstruct(obstacle);
    }),
    ("5xx", |w| {
        let status = pick(&mut w.rng, &[500, 502, 503, 504]);
        w.obstruct(Obstacle::Status(status, None));
    }),
    ("HTML", |w| {
        let status = pick(&mut w.rng, &[200, 404, 502]);
        w.obstruct(Obstacle::WebPage(status));
    }),
    ("a login redirect", |w| w.obstruct(Obstacle::Redirect)),
    ("200 with an empty body", |w| w.obstruct(Obstacle::Empty)),
    ("blocked WebSockets", |w| w.sockets_blocked_until = w.now + w.span()),
    ("a long queue for a lane", |w| w.lanes_busy_until = w.now + w.span()),
    ("a burst of writes", |w| w.burst()),
    ("thousands of other writes", |w| w.other_writes_until = w.now + 2 * w.span()),
    ("thousands of other writes in an outage", |w| {
        w.outage();
        w.other_writes_until = w.weather.as_ref().map_or(0, |weather| weather.until);
    }),
    ("a compaction", |w| w.cluster.server.compact()),
    ("expiring continue tokens", |w| {
        w.tokens_to_expire = w.rng.u32(1..4);
        w.restart_server();
    }),
    ("a server restart", |w| w.restart_server()),
    ("a cluster restored from a backup", |w| w.restore(false)),
    ("a cluster replaced by an empty one", |w| w.restore(true)),
    ("a CRD deleted and made again", |w| {
        w.cluster.delete_crd(w.now);
        w.crd_back_at = Some(w.now + w.span());
    }),
    ("a CRD that gains a default", |w| w.change_schema()),
    ("a server cut off from etcd", |w| {
        let length = 2 * w.span();
        w.cut_off_server(length);
    }),
    ("a pause", |w| {
        w.resume_at = Some(w.now + w.span());
        w.command(Watcher::suspend);
    }),
    ("a sleep", |w| {
        let length = w.span() * pick(&mut w.rng, &[1, 1, 20]);
        w.sleep(length);
    }),
    ("a clock jump", |w| {
        let jump = w.span() as i64 * pick(&mut w.rng, &[1, -1, 1000, -1000]);
        w.jump_clock(jump);
    }),
    ("a reload from a snapshot", |w| w.reload()),
    ("a retry by hand", |w| {
        w.pace.forgive_retry_after();
        w.command(Watcher::retry);
    }),
    ("a tab coming to the front", |w| w.command(Watcher::wake)),
    ("a change of network", |w| {
        w.damage(Damage::HalfOpen);
        w.command(Watcher::recheck);
    }),
];

impl World {
    /// How long a fault lasts: a blip, or anything up to well past `stale_after`.
    fn span(&mut self) -> Time {
        let stale_after = self.setup.settings.stale_after;
        let most = pick(&mut self.rng, &[500, stale_after / 2, stale_after * 2]);
        self.rng.u64(1..=most)
    }

    fn on_connection(&mut self, act: impl FnOnce(&mut Connection, &mut Rng, Time)) {
        if let Some(connection) = &mut self.connection {
            act(connection, &mut self.rng, self.now);
        }
    }

    /// At once, or in the middle of the next bytes.
    fn damage(&mut self, damage: Damage) {
        self.on_connection(|connection, rng, now| match rng.bool() {
            true => connection.suffer(damage, rng, now),
            false => connection.damage = Some(damage),
        });
    }

    fn obstruct(&mut self, obstacle: Obstacle) {
        let until = self.now + self.span();
        self.weather = Some(Weather { obstacle, until, watches_only: self.rng.u8(..3) == 0 });
        if self.rng.bool() {
            self.damage(Damage::Cut);
        }
    }

    /// Writes come quickly, and the link carries from a quarter of them to all.
    fn congest(&mut self) {
        let stale_after = self.setup.settings.stale_after;
        let (gap, until) = (stale_after / 50, self.now + self.rng.u64(1..4 * stale_after));
        let bytes_per_second = self.rng.u64(60..250) * 1000 / gap;
        let buffer_bytes = pick(&mut self.rng, &[1, 2000, 50_000]);
        self.link.borrow_mut().limit(Limit { bytes_per_second, buffer_bytes, until });
        self.write_quickly(gap, until);
    }

    /// One object is written soon after, while the old watches still run.
    pub fn change_schema(&mut self) {
        if self.setup.kind == Kind::Widget {
            self.cluster.change_schema(self.now);
            self.old_watches_end_at.get_or_insert(self.now + OLD_WATCHES_LAST);
            self.next_write = Some(self.now + 100);
        }
    }

    pub fn cut_off_server(&mut self, length: Time) {
        let (revision, until) = (self.cluster.server.revision(), self.now + length);
        self.servers.cut_off(revision, self.cluster.last_write, self.now, until);
        self.freshness.mislead_until(until + self.setup.settings.stale_after);
        self.blind_watches = u32::from(self.connection.as_ref().is_some_and(|open| open.server == 0));
    }

    fn burst(&mut self) {
        (0..self.rng.u8(1..12)).for_each(|_| self.write());
    }

    /// The server goes down, with or without a word to its clients, and stays away for a while.
    fn outage(&mut self) {
        let damage = pick(&mut self.rng, &[Damage::Cut, Damage::Cut, Damage::Close, Damage::HalfOpen]);
        self.on_connection(|connection, rng, now| {
            if connection.request.is_some() {
                connection.suffer(damage, rng, now);
            }
        });
        for other in [&mut self.next_page, &mut self.probe]
            .into_iter()
            .flatten()
            .filter(|other| other.request.is_some())
        {
            other.suffer(damage, &mut self.rng, self.now);
        }
        let obstacle = pick(&mut self.rng, &[Obstacle::Unreachable, Obstacle::WebPage(502)]);
        self.weather = Some(Weather { obstacle, until: self.now + self.span(), watches_only: false });
    }

    fn restart_server(&mut self) {
        self.outage();
        self.cluster.server.compact();
    }

    fn restore(&mut self, to_empty: bool) {
        self.outage();
        self.cluster.restore(to_empty, self.now);
        self.servers.restart();
        self.freshness.cluster_went_back(self.now);
        self.crd_back_at = Some(self.now + self.span());
        // With enough writes, its versions pass the one that the client holds.
        for _ in 0..self.rng.u8(..3) {
            self.cluster.install_crd(self.now);
            self.burst();
        }
    }
}
