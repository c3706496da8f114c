use crate::story::*;
use kubetide::proto::{BackoffSettings, Cause, Lane, Response, Settings, State::*, Watcher};

#[test]
fn waits_double_with_jitter_up_to_the_limit_and_never_run_out() {
    let mut story = Story::live();
    story.cut();
    let mut waits = Vec::new();
    for attempt in 0..100 {
        let step = (100u64 << attempt.min(20)).min(30_000);
        assert_eq!((story.state(), story.watcher.progress().attempt), (Stale, attempt + 1));
        waits.push(story.await_need());
        assert!((step / 2..=step).contains(waits.last().unwrap()), "{waits:?}");
        story.ask().cut();
    }
    assert_ne!(waits[98], waits[99]);
}

#[test]
fn only_real_progress_resets_the_wait() {
    let mut story = Story::live();
    for _ in 0..6 {
        story.cut().ask();
    }
    story.page(serde_json::json!({ "resourceVersion": "11", "continue": "t" }), &[pod("b", 5)]);
    assert!(story.ask().ok().bookmark(10).cut().await_need() >= 3200);
    story.check(11, &[pod("b", 5), pod("c", 11)]).ask().ok().event("MODIFIED", pod("c", 11));
    assert!(story.cut().await_need() <= 100);
}

#[test]
fn watches_that_end_at_once_back_off_and_then_list_again() {
    let mut story = Story::live();
    story.end().expect("watch 10").ok().end();
    assert_eq!((story.state(), story.faults[0].cause), (Stale, Cause::CutShort));
    story.check(10, &[pod("b", 5), pod("c", 6)]).expect("watch 10").ok().end();
    assert!(story.await_need() >= 200);
    story.expect("page");
}

#[test]
fn a_server_that_answers_every_watch_with_410_is_not_listed_in_a_loop() {
    let mut story = Story::fresh();
    for _ in 0..12 {
        story.list(10, &[]).ask().refuse(410);
    }
    assert!(story.await_need() >= 15_000);
}

#[test]
fn spent_retries_end_in_failed_with_a_final_error() {
    let backoff = with!(BackoffSettings::default(), max_retries: 2);
    let mut story = Story::new(pods(), with!(Settings::default(), backoff: backoff)).synced();
    story.cut().ask().cut().ask().cut();
    assert_eq!(story.faults.iter().map(|fault| fault.retrying).collect::<Vec<_>>(), [true, true, false]);
    assert_eq!((story.state(), story.watcher.poll_deadline()), (Failed, None));
}

#[test]
fn retry_after_is_obeyed_by_all_but_a_person() {
    for code in [429, 503] {
        let mut story = Story::fresh();
        let busy = with!(Response::default(), status: code, retry_after: Some(7000));
        assert_eq!(story.ask().head(busy).end().act(Watcher::wake).await_need(), 7000);
        assert_eq!(story.ask().head(busy).end().act(Watcher::retry).await_need(), 0);
    }
}

#[test]
fn an_error_event_is_reported_and_its_own_retry_after_obeyed() {
    let mut error = status(504);
    error["details"] = serde_json::json!({ "retryAfterSeconds": 2 });
    let mut story = Story::live();
    assert_eq!(story.event("ERROR", error).await_need(), 2000);
    assert_eq!((story.faults[0].http_status, &*story.faults[0].detail), (504, "status 504"));
    story.check(10, &[pod("b", 5), pod("c", 6)]).expect("watch 10");
}

#[test]
fn an_expired_token_is_replaced_unnoticed_and_a_second_401_is_reported() {
    let mut story = Story::new(pods(), with!(Settings::default(), can_refresh: true)).synced();
    assert!(story.end_on_time().ask().refuse(401).expect("watch 10").request.refresh);
    assert!(!story.ok().end_on_time().ask().request.refresh);
    assert_eq!(story.states, [Live]);
    story.refuse(401).ask().refuse(401);
    assert_eq!((story.faults.len(), story.state()), (1, Stale));
}

#[test]
fn refusals_that_a_person_can_mend_are_retried_slowly() {
    for code in [401, 403, 404] {
        let mut story = Story::fresh();
        assert!(story.ask().refuse(code).await_need() >= 1600);
        assert_eq!((story.faults[0].retrying, story.state()), (true, Connecting));
    }
}

#[test]
fn what_can_never_succeed_is_final() {
    assert_eq!(Story::fresh().ask().refuse(400).expect("page").refuse(400).state(), Failed);
    assert_eq!(Story::fresh().list(1, &[]).ask().refuse(405).ask().refuse(405).state(), Failed);
}

#[test]
fn a_gateways_400_is_not_final() {
    let mut story = Story::fresh();
    for _ in 0..2 {
        story.ask_by(Lane::Turn).head(with!(Response::default(), status: 400)).send("bad\nrequest").end();
    }
    assert_eq!(
        (story.faults[0].cause, &*story.faults[0].detail, story.faults[0].retrying),
        (Cause::Gateway, "bad", true)
    );
}

#[test]
fn a_removed_kind_empties_the_cache_but_a_gateways_404_does_not() {
    let custom = || Story::new(with!(pods(), group: "example.com".into()), Settings::default()).synced();
    assert_eq!(custom().cut().ask().refuse(404).expect("page").refuse(404).names().len(), 0);
    let page = with!(Response::default(), status: 404, html: true);
    assert_eq!(custom().cut().ask().head(page).send("<html>").end().names().len(), 2);
    for (audited, left) in [(true, 0), (false, 2)] {
        let stock = with!(Response::default(), status: 404, audited: audited);
        let mut story = custom();
        story.cut();
        for _ in 0..2 {
            story.ask().head(stock).send("404 page not found\n").end();
        }
        assert_eq!(story.names().len(), left);
    }
    assert_eq!(Story::live().cut().ask().refuse(404).names().len(), 2);
}

#[test]
fn web_pages_and_redirects_are_named_with_their_status() {
    let cases = [
        (with!(Response::default(), status: 502, html: true), Cause::Gateway),
        (with!(Response::default(), status: 200, html: true), Cause::WebPage),
        (with!(Response::default(), status: 200), Cause::WebPage),
        (with!(Response::default(), status: 302, redirect: true), Cause::Redirect),
    ];
    for (response, cause) in cases {
        let mut story = Story::fresh();
        story.ask().head(response).send("<html>\n").end();
        assert_eq!((story.faults[0].cause, story.faults[0].http_status), (cause, response.status));
    }
}

#[test]
fn a_list_that_never_answers_times_out() {
    let mut story = Story::new(pods(), with!(Settings::default(), connect_timeout: 500));
    story.ask().pass(500);
    assert_eq!(story.faults[0].cause, Cause::NoAnswer);
}

#[test]
fn an_error_whose_body_never_ends_is_still_reported() {
    let mut story = Story::fresh();
    story.ask().head(with!(Response::default(), status: 403)).pass(2000);
    assert_eq!(story.faults[0].http_status, 403);
}
