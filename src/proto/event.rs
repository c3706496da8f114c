//! One line of a watch.

use super::json::{self, Error, Result, Scanner};
use super::object::{Decoder, Object};
use super::status::Status;
use super::table;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    Modified,
    Deleted,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    /// One object, or the rows of one Table.
    Changed(Change, Vec<Object>),
    /// The version that the watch has got to.
    Bookmark(String),
    Error(Status),
    Unknown(String),
}

impl Decoder {
    /// Reads a line, with a Table's column definitions if it has any. A bad line gives nothing.
    pub fn event(&mut self, line: &[u8]) -> Result<(Event, Option<Vec<u8>>)> {
        let wrapping = if self.tables { 4 } else { 1 };
        let mut from = Scanner::new(line, self.limits.max_depth + wrapping);
        let (mut kind, mut payload, mut object) = (Default::default(), &[][..], None);
        from.enter(b'{')?;
        while let Some(key) = from.next_key()? {
            match &*key.name {
                "type" => kind = from.text()?,
                "object" => {
                    // Servers put the type first, so that one pass is enough.
                    let start = from.position();
                    object = match change(&kind) {
                        Some(_) if !self.tables => Some(self.object(&mut from)?),
                        _ => from.value().map(|_| None)?,
                    };
                    payload = from.since(start);
                }
                _ => drop(from.value()?),
            }
        }
        from.finish()?;

        let is_table = self.tables && json::find_text(payload, &["kind"]) == "Table";
        let event = match (change(&kind), object) {
            (Some(change), Some(object)) => Event::Changed(change, vec![object]),
            (Some(change), None) if is_table => Event::Changed(change, self.rows(payload)?),
            (Some(change), None) => {
                Event::Changed(change, vec![self.object(&mut Scanner::new(payload, self.limits.max_depth))?])
            }
            (None, _) => match &*kind {
                "" => return Err(Error::Unexpected),
                "BOOKMARK" => Event::Bookmark(json::find_text(payload, &["metadata", "resourceVersion"])),
                "ERROR" => Event::Error(Status::read(payload)),
                _ => Event::Unknown(kind.into_owned()),
            },
        };
        let columns = is_table.then(|| table::array(json::find(payload, &["columnDefinitions"])?));
        Ok((event, columns.flatten()))
    }
}

fn change(kind: &str) -> Option<Change> {
    match kind {
        "ADDED" => Some(Change::Added),
        "MODIFIED" => Some(Change::Modified),
        "DELETED" => Some(Change::Deleted),
        _ => None,
    }
}
