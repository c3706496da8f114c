//! List+watch with no I/O. Bytes, statuses and the time go in; requests, deadlines and changes
//! come out. Start at [`Watcher`] to run it over a transport of your own.

mod backoff;
mod cache;
mod clock;
mod event;
mod framing;
#[doc(hidden)]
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
pub use object::{Limits, Object};
pub use report::{Cause, Fault, Progress, Report, State};
pub use request::{Form, Lane, Need, Query, Request, Response};
pub use shape::Shape;
pub use watcher::{Pacing, Settings, Watcher};

// Only the npm package and this crate's tests call these.
#[doc(hidden)]
pub use {
    event::{Change, Event},
    list::{ListItem, ListReader, PageEnd},
    object::Decoder,
    status::Status,
    table::column_meanings,
    version::compare as compare_versions,
};
