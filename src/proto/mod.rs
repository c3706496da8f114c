//! List+watch with no I/O. Bytes, statuses and the time go in; requests, deadlines and changes
//! come out.

mod backoff;
mod cache;
mod clock;
mod event;
mod framing;
pub mod json;
mod list;
mod object;
mod report;
mod request;
mod shape;
mod sibling;
mod status;
mod table;
mod trimmed;
mod version;
mod watcher;

pub use backoff::BackoffSettings;
pub use cache::{Cache, Likeness};
pub use clock::{Clock, Millis};
pub use event::{Change, Event};
pub use list::{ListItem, ListReader, PageEnd};
pub use object::{Decoder, Limits, Object};
pub use report::{Cause, Fault, Progress, Report, State};
pub use request::{Form, Lane, Need, Query, Request, Response};
pub use shape::Shape;
pub use status::Status;
pub use table::column_meanings;
#[doc(hidden)]
pub use version::compare as compare_versions;
pub use watcher::{Pacing, Settings, Watcher};
