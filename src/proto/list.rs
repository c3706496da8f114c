//! Reads one page of a list as it arrives, an item at a time.

use super::json::{self, Error, Result, Scanner};
use super::object::{Decoder, Object};
use super::table;

/// Bytes that may be scanned in vain before any more have arrived.
const FIRST_CREDIT: usize = 1 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum ListItem {
    Object(Object),
    Columns(Vec<u8>),
}

/// What a page says of itself.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct PageEnd {
    pub version: String,
    /// Empty on the last page.
    pub continue_token: String,
    /// How many objects later pages hold. Servers leave it out when there is a selector.
    pub remaining: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Before,
    Members,
    Items,
    Rows,
    After,
}

/// Bytes that have arrived and are not yet read.
#[derive(Default)]
struct Backlog {
    bytes: Vec<u8>,
    start: usize,
}

impl Backlog {
    fn push(&mut self, chunk: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.start));
        self.bytes.extend_from_slice(chunk);
    }

    fn unread(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    fn take(&mut self, count: usize) -> &[u8] {
        self.start += count;
        &self.bytes[self.start - count..self.start]
    }
}

/// An item that is cut off by the end of a chunk is scanned again from its start when more has
/// come. That needs no second, resumable parser, and `credit` keeps the total work linear.
pub struct ListReader {
    backlog: Backlog,
    place: Place,
    opened: bool,
    credit: usize,
    is_list: bool,
    end: PageEnd,
    /// Items without a kind wait here, in case the list names its own kind after them.
    untyped: Vec<Object>,
}

impl Default for ListReader {
    fn default() -> Self {
        Self {
            backlog: Backlog::default(),
            place: Place::Before,
            opened: false,
            credit: FIRST_CREDIT,
            is_list: false,
            end: PageEnd::default(),
            untyped: Vec::new(),
        }
    }
}

impl ListReader {
    pub fn push(&mut self, chunk: &[u8]) {
        self.backlog.push(chunk);
        self.credit = self.credit.saturating_add(2 * chunk.len());
    }

    /// Where the next page starts. Empty until this page has said so, and on the last.
    pub(super) fn continue_token(&self) -> &str {
        &self.end.continue_token
    }

    pub(super) fn has_ended(&self) -> bool {
        self.place == Place::After
    }

    /// Says that nothing more will come, so that `next_item` holds nothing back.
    pub fn close(&mut self) {
        self.credit = usize::MAX;
    }

    pub fn next_item(&mut self, decoder: &mut Decoder) -> Result<Option<ListItem>> {
        loop {
            if self.place == Place::After {
                let rest = self.backlog.take(self.backlog.unread().len());
                Scanner::new(rest, 0).finish()?;
                return Ok(self.untyped.pop().map(|mut object| {
                    decoder.name_type(&mut object);
                    ListItem::Object(object)
                }));
            }
            let waiting = self.backlog.unread().len();
            let too_large = waiting > decoder.limits.max_object_bytes;
            if waiting > self.credit && !too_large {
                return Ok(None);
            }
            match self.step(decoder) {
                Ok(Some(ListItem::Object(object))) if object.kind.is_empty() => self.untyped.push(object),
                Ok(None) => {}
                Err(Error::Incomplete) if too_large => return Err(Error::TooLarge),
                Err(Error::Incomplete) => {
                    self.credit -= waiting;
                    return Ok(None);
                }
                item => return item,
            }
        }
    }

    /// Call it once `next_item` has nothing more after `close`.
    pub fn finish(self) -> Result<PageEnd> {
        match self.place {
            Place::After if self.is_list => Ok(self.end),
            Place::After => Err(Error::Unexpected),
            _ => Err(Error::Incomplete),
        }
    }

    /// Reads one member or one item, whole or not at all.
    fn step(&mut self, decoder: &mut Decoder) -> Result<Option<ListItem>> {
        let unread = self.backlog.unread();
        let window = &unread[..unread.len().min(decoder.limits.max_object_bytes.saturating_add(1))];
        let mut from =
            Scanner::new(window, decoder.limits.max_depth + usize::from(self.place == Place::Rows));
        from.opened = self.opened;
        let mut item = None;
        match self.place {
            Place::Before | Place::After => {
                from.enter(b'{')?;
                self.place = Place::Members;
            }
            Place::Items | Place::Rows if !from.next_element()? => self.place = Place::Members,
            Place::Items => item = Some(ListItem::Object(decoder.object(&mut from)?)),
            Place::Rows => item = Some(ListItem::Object(decoder.row(&mut from)?)),
            Place::Members => match from.next_key()?.as_ref().map(|key| &*key.name) {
                None => {
                    self.place = Place::After;
                    self.untyped.reverse();
                }
                Some(name @ ("items" | "rows")) => {
                    if from.peek()? == b'[' {
                        from.enter(b'[')?;
                        self.place = if name == "rows" { Place::Rows } else { Place::Items };
                    } else if from.value()? != b"null" {
                        return Err(Error::Unexpected);
                    }
                    self.is_list = true;
                }
                Some("kind") => decoder.learn_kind(&from.text()?),
                Some("metadata") => self.end = page_end(from.value()?),
                Some("columnDefinitions") => item = table::array(from.value()?).map(ListItem::Columns),
                Some(_) => drop(from.value()?),
            },
        }
        self.opened = from.opened;
        self.backlog.take(from.position());
        Ok(item)
    }
}

fn page_end(metadata: &[u8]) -> PageEnd {
    PageEnd {
        version: json::find_text(metadata, &["resourceVersion"]),
        continue_token: json::find_text(metadata, &["continue"]),
        remaining: json::find_count(metadata, &["remainingItemCount"]),
    }
}
