//! The API servers in front of the one store: which answers a request, and how far its watch cache is.

use crate::Time;
use fastrand::Rng;

/// Which server a request goes to. Server 0 is the one that may be cut off from etcd.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Routing {
    OneServer,
    RoundRobin(usize),
    /// Either of two.
    Random,
    /// Watches go to server 0, and lists to another.
    Split,
}

/// What the answer to one request is seen through.
#[derive(Clone, Copy, Default)]
pub struct Lens {
    /// The version that a bookmark gives.
    pub cache_version: u64,
    /// The server hears of no write after this revision.
    pub frozen_at: Option<u64>,
}

struct Cut {
    until: Time,
    lens: Lens,
    /// Another server has answered a list since it began.
    is_masked: bool,
}

pub struct Servers {
    routing: Routing,
    /// As before 1.31: a list does not move a watch cache on.
    is_old: bool,
    requests: usize,
    /// The revision of each server's last list.
    listed: [u64; 3],
    cut: Option<Cut>,
}

impl Servers {
    pub fn new(routing: Routing, is_old: bool) -> Self {
        Self { routing, is_old, requests: 0, listed: [0; 3], cut: None }
    }

    pub fn route(&mut self, is_watch: bool, rng: &mut Rng) -> usize {
        self.requests += 1;
        match self.routing {
            Routing::OneServer => 0,
            Routing::RoundRobin(count) => self.requests % count,
            Routing::Random => rng.usize(..2),
            Routing::Split => usize::from(!is_watch),
        }
    }

    /// `last_write` is the revision of the last write to the kind.
    pub fn lens(&self, server: usize, last_write: u64, now: Time) -> Lens {
        match &self.cut {
            Some(cut) if server == 0 && now < cut.until => cut.lens,
            _ => Lens { cache_version: self.listed[server].max(last_write), frozen_at: None },
        }
    }

    pub fn served_list(&mut self, server: usize, revision: u64) {
        self.listed[server] = if self.is_old { 0 } else { revision };
        self.cut.iter_mut().for_each(|cut| cut.is_masked = true);
    }

    pub fn cut_off(&mut self, revision: u64, last_write: u64, now: Time, until: Time) {
        let lens = self.lens(0, last_write, now);
        let lens = Lens { frozen_at: lens.frozen_at.or(Some(revision)), ..lens };
        let is_masked = self.cut.as_ref().is_some_and(|cut| cut.is_masked && now < cut.until);
        self.cut = Some(Cut { until, lens, is_masked });
    }

    pub fn cut_until(&self) -> Option<Time> {
        self.cut.as_ref().map(|cut| cut.until)
    }

    pub fn is_cut_masked(&self) -> bool {
        self.cut.as_ref().is_some_and(|cut| cut.is_masked)
    }

    pub fn restart(&mut self) {
        (self.listed, self.cut) = ([0; 3], None);
    }
}
