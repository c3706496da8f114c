//! One request and its answer: when things happened, and the body as it is read.

use crate::proto::clock::Millis;
use crate::proto::event::Event;
use crate::proto::framing::Lines;
use crate::proto::json::Error;
use crate::proto::list::{ListItem, ListReader, PageEnd};
use crate::proto::object::{Decoder, Object};
use crate::proto::report::Cause;
use crate::proto::request::{Lane, Response};
use crate::proto::status::Refusal;

/// As much of an error's body as is worth reading.
const MAX_REFUSAL_BYTES: usize = 64 << 10;
/// Events that come this long after a watch was due to end have been held up, or it will not end.
const OVERDUE_AFTER: Millis = 2000;
/// How much sooner than asked a watch may end and still be on time: clocks are coarse.
const ON_TIME_SLACK: Millis = 100;
/// How late the end of a watch may be.
pub const END_GRACE: Millis = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// One page of a full list.
    Page,
    /// A list of one object, to compare with the cache.
    Check,
    /// A list of one object, to learn the cluster's version while nothing is wrong.
    Probe,
    /// An empty list from a watch cache, to learn that cache's version.
    CacheProbe,
    Watch,
}

/// What is known of a request, apart from its body.
#[derive(Clone, Copy)]
pub struct Run {
    pub purpose: Purpose,
    pub lane: Lane,
    pub started: Millis,
    /// When the server was asked to end a watch. It does so no sooner, since its clock starts later.
    pub due: Millis,
    pub answered: Option<Millis>,
    pub last_byte: Option<Millis>,
    /// It moved the resourceVersion on.
    pub advanced: bool,
    /// A browser may drop part of a compressed watch without a word.
    pub compressed: bool,
    /// It starts before the version of the cache: see `Rewind`.
    pub rewound: bool,
}

impl Run {
    pub fn new(purpose: Purpose, lane: Lane, started: Millis, seconds: u64) -> Self {
        let due = started.saturating_add(seconds.saturating_mul(1000));
        Self {
            purpose,
            lane,
            started,
            due,
            answered: None,
            last_byte: None,
            advanced: false,
            compressed: false,
            rewound: false,
        }
    }

    pub fn last_sign(&self) -> Millis {
        self.last_byte.unwrap_or(self.started)
    }

    /// How long before it was due the last byte arrived. A server with a backlog sends until the
    /// end, and what it sends then arrives later still, however slow the link or large its buffer.
    pub fn final_silence(&self) -> Millis {
        self.due.saturating_sub(self.last_sign())
    }

    pub fn has_lasted(&self, now: Millis) -> bool {
        now + ON_TIME_SLACK >= self.due
    }

    pub fn is_overdue(&self, now: Millis) -> bool {
        now > self.due.saturating_add(OVERDUE_AFTER)
    }
}

/// The request for the page after the one that is arriving.
#[derive(Clone)]
pub struct NextPage {
    pub ticket: u32,
    pub token: String,
    /// Set once the request has been made.
    pub lane: Option<Lane>,
}

/// The probe that is made beside a watch.
pub enum EarlyProbe {
    NotYet,
    Queued(u32),
    Open { exchange: Box<Exchange>, cached_version: String },
    Over,
}

/// A list's reply, as far as it has been read.
#[derive(Default)]
pub struct Page {
    pub first: Option<Object>,
    pub count: usize,
    pub end: PageEnd,
}

impl Page {
    /// How many objects the whole list has, if the server says.
    pub fn total(&self) -> Option<u64> {
        let remaining = if self.end.continue_token.is_empty() { Some(0) } else { self.end.remaining };
        remaining.map(|remaining| remaining.saturating_add(self.count as u64))
    }
}

/// Why an exchange is over.
pub enum Ending {
    /// A page, a check or a probe was read whole.
    Page(Box<Page>),
    /// A watch's body ended cleanly.
    Closed,
    /// A WebSocket that cannot carry the wanted form had an event of this version.
    Doorbell(String),
    /// The watch is dropped, since it has brought what it was for or is overdue.
    Done,
    /// A list is the quicker way to catch up.
    Behind,
    /// The cache cannot be brought up to date by a watch, for this reason.
    Relist(&'static str),
    Broke(Cause),
    /// An HTTP error, a redirect or a web page.
    Refused(Refusal),
    ErrorEvent(Refusal),
    /// The body cannot be used, and the same request would give the same.
    Unusable(Cause),
}

pub enum Item {
    Listed(Object),
    Columns(Vec<u8>),
    /// With a Table's column definitions, if it has any.
    Event(Event, Option<Vec<u8>>),
}

enum Body {
    Awaited,
    Events(Lines),
    List(Box<(ListReader, Page)>),
    Refusal(Response, Vec<u8>),
}

pub struct Exchange {
    pub ticket: u32,
    pub run: Run,
    pub next_page: Option<NextPage>,
    pub probe: EarlyProbe,
    body: Body,
}

impl Exchange {
    pub fn new(ticket: u32, run: Run) -> Self {
        Self { ticket, run, next_page: None, probe: EarlyProbe::NotYet, body: Body::Awaited }
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.body, Body::Refusal(..))
    }

    /// A watch that has not been refused.
    pub fn is_watching(&self) -> bool {
        self.run.purpose == Purpose::Watch && !self.is_refused()
    }

    /// How many objects of a list have been read.
    pub fn listed(&self) -> usize {
        match &self.body {
            Body::List(list) => list.1.count,
            _ => 0,
        }
    }

    /// Whether the body is a list whose closing bracket has yet to come.
    pub fn is_inside_list(&self) -> bool {
        matches!(&self.body, Body::List(list) if !list.0.has_ended())
    }

    /// Where the next page starts, as soon as this one has said so.
    pub fn continue_token(&self) -> Option<&str> {
        match &self.body {
            Body::List(list) => Some(list.0.continue_token()).filter(|token| !token.is_empty()),
            _ => None,
        }
    }

    /// Takes the head of the answer, and tells whether it is a success.
    pub fn answer(
        &mut self,
        response: Response,
        max_object_bytes: usize,
        now: Millis,
    ) -> Result<bool, Ending> {
        self.run.answered = Some(now);
        self.run.compressed = response.compressed;
        let is_success = (200..300).contains(&response.status);
        if response.redirect || is_success && response.html {
            let cause = if response.redirect { Cause::Redirect } else { Cause::WebPage };
            return Err(Ending::Refused(Refusal::without_body(cause, response.status)));
        }
        self.body = match self.run.purpose {
            _ if !is_success => Body::Refusal(response, Vec::new()),
            Purpose::Watch => Body::Events(Lines::new(max_object_bytes)),
            _ => Body::List(Box::default()),
        };
        Ok(is_success)
    }

    /// To be called with each chunk, before `next_item`.
    pub fn receive(&mut self, chunk: &[u8], now: Millis) -> Result<(), Ending> {
        let is_first = self.run.last_byte.replace(now).is_none();
        match &mut self.body {
            Body::List(_) if is_first && is_web_page(chunk) => return Err(Ending::Unusable(Cause::WebPage)),
            Body::List(list) => list.0.push(chunk),
            Body::Refusal(_, text) => {
                text.extend_from_slice(&chunk[..chunk.len().min(MAX_REFUSAL_BYTES - text.len())]);
                if text.len() == MAX_REFUSAL_BYTES {
                    return Err(self.cut_off(Cause::CutShort));
                }
            }
            Body::Awaited | Body::Events(_) => {}
        }
        Ok(())
    }

    /// The next whole item of what has been received. `chunk` is what is left of the last chunk.
    pub fn next_item(&mut self, decoder: &mut Decoder, chunk: &mut &[u8]) -> Result<Option<Item>, Ending> {
        match &mut self.body {
            Body::Events(lines) => {
                let Some(line) = lines.next_line(chunk).map_err(|error| unusable(error, b""))? else {
                    return Ok(None);
                };
                let (event, columns) = decoder.event(&line).map_err(|error| unusable(error, &line))?;
                Ok(Some(Item::Event(event, columns)))
            }
            Body::List(list) => {
                let (reader, page) = &mut **list;
                Ok(reader.next_item(decoder).map_err(|error| unusable(error, b""))?.map(|item| match item {
                    ListItem::Columns(json) => Item::Columns(json),
                    ListItem::Object(object) => {
                        page.count += 1;
                        page.first.get_or_insert_with(|| object.clone());
                        Item::Listed(object)
                    }
                }))
            }
            Body::Awaited | Body::Refusal(..) => Ok(None),
        }
    }

    /// Says that no more bytes will come. Gives a watch's last event, if no line end followed it.
    pub fn close(&mut self, decoder: &mut Decoder) -> Result<Option<Item>, Ending> {
        match &mut self.body {
            Body::Events(lines) if !lines.rest().is_empty() => {
                let (event, columns) =
                    decoder.event(lines.rest()).map_err(|_| Ending::Broke(Cause::CutShort))?;
                return Ok(Some(Item::Event(event, columns)));
            }
            Body::List(list) => list.0.close(),
            _ => {}
        }
        Ok(None)
    }

    /// How it ended, after `close` and once `next_item` has nothing more.
    pub fn ending(&mut self) -> Ending {
        match &mut self.body {
            Body::Events(_) => Ending::Closed,
            Body::List(list) => {
                let (reader, page) = std::mem::take(&mut **list);
                list.1.count = page.count;
                match reader.finish() {
                    Ok(end) => Ending::Page(Box::new(Page { end, ..page })),
                    Err(Error::Incomplete) => Ending::Broke(Cause::CutShort),
                    Err(error) => unusable(error, b""),
                }
            }
            Body::Awaited | Body::Refusal(..) => self.cut_off(Cause::CutShort),
        }
    }

    /// How it ends when its connection fails. Some proxies pass on the end of a WebSocket with no
    /// close frame, so one that breaks just when it was due has ended. One that breaks later proves
    /// nothing, but is no fault either.
    pub fn failure(&self, now: Millis) -> Ending {
        let Run { lane, started, due, answered, .. } = self.run;
        match answered.filter(|_| lane == Lane::Socket && self.run.has_lasted(now)) {
            // The server's clock started at some time during the handshake.
            Some(answered) if now <= due + (answered - started) + END_GRACE => Ending::Closed,
            Some(_) => Ending::Done,
            None => self.cut_off(Cause::Network),
        }
    }

    /// How it ends if nothing more is read. An HTTP error stands, with as much of its body as came.
    pub fn cut_off(&self, cause: Cause) -> Ending {
        match &self.body {
            Body::Refusal(response, text) => Ending::Refused(Refusal::read(response, text)),
            _ => Ending::Broke(cause),
        }
    }
}

fn is_web_page(start: &[u8]) -> bool {
    start.trim_ascii_start().starts_with(b"<")
}

/// The line itself may hold a Secret, so it is never quoted.
fn unusable(error: Error, line: &[u8]) -> Ending {
    Ending::Unusable(match error {
        Error::TooLarge => Cause::TooLarge,
        Error::TooDeep => Cause::TooDeep,
        _ if is_web_page(line) => Cause::WebPage,
        _ => Cause::Unreadable,
    })
}
