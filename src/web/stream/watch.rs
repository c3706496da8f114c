//! The stream that a program holds.

use super::api::Api;
use super::config::Config;
use super::error::ErrorKind;
use super::event::{Event, Status};
use super::explain::Subject;
use super::task::Task;
use crate::proto::State;
use futures_util::stream::{FusedStream, Stream};
use serde_core::de::DeserializeOwned;
use std::cell::RefCell;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};

/// Lists a collection, then follows its changes for as long as the stream is kept.
///
/// It starts at once. Errors come as statuses, and the watch retries with a backoff.
///
/// ```no_run
/// use futures_util::StreamExt;
/// use kubetide::{Api, Config, Event, watcher};
///
/// async fn log_changes(pods: Api<serde_json::Value>, log: impl Fn(String)) {
///     let mut watch = watcher(pods, Config::default().labels("app=web"));
///     while let Some(event) = watch.next().await {
///         match event {
///             Event::Apply(name, pod) => log(format!("{name} is {}", pod["status"]["phase"])),
///             Event::Delete(name, _) => log(format!("{name} is gone")),
///             Event::Status(status) => log(format!("{:?}", status.state)),
///             Event::Init | Event::InitApply(..) | Event::InitDone => {}
///         }
///     }
/// }
/// ```
pub fn watcher<K: DeserializeOwned + 'static>(api: Api<K>, config: Config) -> Watch<K> {
    if let Err(words) = api.check().and(config.check()) {
        let error = Some(Subject::of(&api).error(ErrorKind::Invalid, words));
        return Watch(Stage::Refused(Status { state: State::Failed, error }));
    }
    let task = Rc::new(RefCell::new(Task::new(api, config)));
    let running = Rc::downgrade(&task);
    wasm_bindgen_futures::spawn_local(poll_fn(move |cx| {
        let Some(task) = running.upgrade() else { return Poll::Ready(()) };
        let mut task = task.borrow_mut();
        task.run(cx);
        if task.status().state == State::Failed { Poll::Ready(()) } else { Poll::Pending }
    }));
    Watch(Stage::Running { task, told: Status::default() })
}

/// The stream of [`Event`]s that [`watcher()`] gives. Dropping it ends its request.
///
/// It ends only after the state `Failed`. `Live` is given once every earlier change has been taken.
/// Any other status goes ahead of changes that are waiting.
#[must_use = "dropping a watch stops it"]
pub struct Watch<K>(Stage<K>);

enum Stage<K> {
    Running {
        task: Rc<RefCell<Task<K>>>,
        /// The last status that was given.
        told: Status,
    },
    /// No request was made. This is the only item.
    Refused(Status),
    Ended,
}

impl<K: DeserializeOwned> Stream for Watch<K> {
    type Item = Event<K>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Option<Event<K>>> {
        let last = match &mut self.0 {
            Stage::Running { task, told } => match next_event(&mut task.borrow_mut(), told, cx) {
                Poll::Ready(None) => None,
                next => return next,
            },
            Stage::Refused(status) => Some(Event::Status(status.clone())),
            Stage::Ended => None,
        };
        self.0 = Stage::Ended;
        Poll::Ready(last)
    }
}

fn next_event<K: DeserializeOwned>(
    task: &mut Task<K>,
    told: &mut Status,
    cx: &mut Context,
) -> Poll<Option<Event<K>>> {
    let status = task.status().clone();
    let is_news = *told != status;
    if (!is_news || status.state == State::Live)
        && let Some(change) = task.next_change()
    {
        return Poll::Ready(Some(change));
    }
    if is_news {
        told.clone_from(&status);
        return Poll::Ready(Some(Event::Status(status)));
    }
    if status.state == State::Failed {
        return Poll::Ready(None);
    }
    task.reader.register(cx.waker());
    Poll::Pending
}

impl<K: DeserializeOwned> FusedStream for Watch<K> {
    fn is_terminated(&self) -> bool {
        matches!(self.0, Stage::Ended)
    }
}

impl<K> fmt::Debug for Watch<K> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Watch").finish_non_exhaustive()
    }
}
