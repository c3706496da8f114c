//! What has been learnt about the ways in which this server can be asked.
//!
//! It owns one invariant: a refusal is the verdict on the kind only if the request had nothing
//! optional left to drop. Aggregated servers and gateways each refuse something else.

use super::exchange::Purpose;
use crate::proto::request::{Ask, Form};

/// Smaller pages cost more round trips than reading ahead can hide.
const PAGE_SIZE: u64 = 1000;
/// A server sends nothing of a Table until it has printed every row with its object, so the very
/// first page is short. kube-apiserver lets `limit` differ between pages, but the API does not
/// promise that: after a lost token, all pages are alike.
const FIRST_TABLE_PAGE_SIZE: u64 = 250;
const MIN_PAGE_SIZE: u64 = 10;
/// After this many `continue` tokens that did not work, the list is asked for in one piece.
const MAX_LOST_TOKENS: u32 = 2;

pub struct Dialect {
    form: Form,
    page_size: u64,
    starts_short: bool,
    lost_tokens: u32,
    refuses: Refuses,
}

#[derive(Default)]
struct Refuses {
    list_options: bool,
    watch_options: bool,
    form: bool,
    probes: bool,
}

impl Dialect {
    /// With `first`, pages are sized to reach just past that many objects, which shows whether there are more.
    pub fn new(form: Form, first: Option<usize>) -> Self {
        let wanted = first.map_or(PAGE_SIZE, |first| first as u64 + 1);
        Self {
            form,
            page_size: wanted.div_ceil(wanted.div_ceil(PAGE_SIZE)),
            starts_short: form == Form::Table && first.is_none(),
            lost_tokens: 0,
            refuses: Refuses::default(),
        }
    }

    pub fn form(&self) -> Form {
        if self.refuses.form { Form::Object } else { self.form }
    }

    pub fn page<'a>(&self, token: &'a str) -> Ask<'a> {
        let size = if self.starts_short && token.is_empty() { FIRST_TABLE_PAGE_SIZE } else { self.page_size };
        let limit = (self.lost_tokens < MAX_LOST_TOKENS).then_some(size);
        if self.refuses.list_options { Ask::PlainList { token } } else { Ask::Page { limit, token } }
    }

    pub fn page_size(&self) -> usize {
        self.page_size as usize
    }

    pub fn takes_watch_options(&self) -> bool {
        !self.refuses.watch_options
    }

    /// What to ask in place of a check or a probe that this server refuses.
    pub fn substitute(&self, purpose: Purpose) -> Purpose {
        match purpose {
            Purpose::Check | Purpose::Probe if self.refuses.list_options => Purpose::Page,
            _ => purpose,
        }
    }

    pub fn takes_probes(&self) -> bool {
        !self.refuses.probes
    }

    /// A probe leaves the selectors out, which a role may forbid.
    pub fn allow_probes(&mut self, allowed: bool) {
        self.refuses.probes = !allowed;
    }

    /// Drops something optional after a refusal that may be about it. If nothing is left to drop,
    /// the way of asking was not the cause: it is put back, and this gives `false`.
    pub fn ask_more_plainly(&mut self, purpose: Purpose, status: u16, from_api: bool) -> bool {
        let is_watch = purpose == Purpose::Watch;
        let may_drop_form = self.form() != Form::Object;
        let refuses = &mut self.refuses;
        let options = if is_watch { &mut refuses.watch_options } else { &mut refuses.list_options };
        if may_drop_form && matches!(status, 406 | 415) {
            refuses.form = true;
        } else if !*options {
            *options = true;
        } else if may_drop_form && from_api && !is_watch {
            refuses.form = true;
        } else {
            *refuses = Refuses::default();
            return false;
        }
        true
    }

    pub fn lose_token(&mut self) {
        self.lost_tokens = self.lost_tokens.saturating_add(1);
        self.starts_short = false;
    }

    pub fn stop_paging(&mut self) {
        self.lost_tokens = MAX_LOST_TOKENS;
    }

    /// A page was cut off after `count` objects, perhaps by a limit on the time of a request.
    pub fn shrink_pages(&mut self, count: usize) {
        self.page_size = (count as u64 / 4).min(self.page_size).max(MIN_PAGE_SIZE);
        self.starts_short = false;
        self.lost_tokens = 0;
    }

    pub fn end_list(&mut self) {
        self.starts_short = false;
        self.lost_tokens = 0;
    }
}
