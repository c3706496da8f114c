//! A program written against the first release. It is only compiled, by `package.test.js`.

use kubetide::proto::json::{self, simd};
#[allow(unused_imports)]
use kubetide::proto::{
    BackoffSettings, Cache, Cause, Change, Clock, Decoder, Event, Fault, Form, Lane, Likeness, Limits,
    ListItem, ListReader, Millis, Need, Object, PageEnd, Progress, Query, Report, Request, Response,
    Settings, Shape, State, Status, Watcher, column_meanings,
};
use kubetide::store::{Batch, Op, Store};

pub fn drive(now: Millis) -> String {
    let query = Query {
        group: String::new(),
        version: "v1".into(),
        plural: "pods".into(),
        kind: "Pod".into(),
        namespace: String::new(),
        label_selector: String::new(),
        field_selector: String::new(),
        form: Form::Object,
        shape: Shape::Whole,
        managed_fields: false,
    };
    let settings = Settings {
        stale_after: 30_000,
        connect_timeout: 30_000,
        resync: None,
        backoff: BackoffSettings { initial: 100, max: 30_000, max_retries: 9 },
        limits: Limits { max_object_bytes: 1 << 20, max_depth: json::MAX_DEPTH },
        can_refresh: false,
        seed: 0,
    };
    let mut store = Store::new(0);
    store.restore("default", "web", "uid");
    store.restore_columns(b"[]");
    let mut watcher = Watcher::new(query, settings, store, String::new(), now);
    if let Some(Need { stream: _, socket: _, list: _ }) = watcher.poll_need()
        && let Some(Request { target: _, accept: _, refresh: _ }) = watcher.start(now, Lane::Stream)
    {
        let head = Response { status: 200, html: false, redirect: false, audited: true, retry_after: None };
        watcher.handle_response(now, head);
        watcher.handle_data(now, b"{}");
    }
    let commands: [fn(&mut Watcher<Store>, Millis); 8] = [
        Watcher::handle_end,
        Watcher::handle_failure,
        Watcher::handle_timeout,
        Watcher::retry,
        Watcher::wake,
        Watcher::recheck,
        Watcher::suspend,
        Watcher::resume,
    ];
    commands.iter().for_each(|command| command(&mut watcher, now));
    let _: (Option<u32>, Option<Millis>, bool) =
        (watcher.ticket(), watcher.poll_deadline(), watcher.is_listing());
    let _: Vec<Report> = watcher.take_reports();
    let Progress { state, attempt: _, retry_at: _, last_contact: _, loaded: _, version: _ } =
        watcher.progress();
    let (State::Connecting | State::Syncing | State::Live | State::Stale | State::Failed) = state;
    let _: json::Result<&[u8]> = json::Scanner::new(b"1", 0).value().map_err(|_| json::Error::Syntax);
    simd::append(&mut Vec::new(), b"");
    let batch: &mut Batch = watcher.cache_mut().batch();
    batch.record(Op::Progress).text("").bytes(b"").number(None);
    batch.take()
}

/// A new variant would break this match.
pub fn is_refusal(report: Report) -> bool {
    let Fault { cause, http_status: _, detail: _, retrying: _ } = match report {
        Report::Fault(fault) => fault,
        Report::Note(_, _) => return false,
    };
    match cause {
        Cause::Api | Cause::Gateway | Cause::Redirect => true,
        Cause::Network | Cause::NoAnswer | Cause::Silence | Cause::WebPage | Cause::CutShort => false,
        Cause::Unreadable | Cause::TooLarge | Cause::TooDeep => false,
    }
}
