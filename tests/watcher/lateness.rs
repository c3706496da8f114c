//! Answers that come late, or that stop half way.

use crate::story::*;
use kubetide::proto::{Form, Lane, Response, Settings, State::*, Watcher};
use serde_json::json;

#[test]
fn a_check_that_waited_long_for_its_watch_is_live_only_after_another() {
    let mut story = Story::live();
    story.cut().check(11, &[pod("b", 11), pod("c", 6)]).pass(60_000).expect("watch 10").ok();
    assert_eq!(story.event("MODIFIED", pod("b", 11)).event("MODIFIED", pod("c", 12)).state(), Stale);
    assert_eq!(story.end_on_time().state(), Stale);
    assert_eq!(story.probe(13, 2).ask().ok().bookmark(13).state(), Live);
}

#[test]
fn a_check_that_was_answered_late_is_made_once_more() {
    let mut story = Story::live();
    story.cut();
    for _ in 0..2 {
        let metadata = json!({ "resourceVersion": "10", "continue": "t", "remainingItemCount": 1 });
        story.expect("check").pass(20_000).page(metadata, &[pod("b", 5)]);
    }
    assert_eq!(story.expect("watch 10").ok().end_on_time().state(), Live);
}

#[test]
fn a_list_is_as_old_as_its_request() {
    let mut story = Story::fresh();
    story.ask_by(Lane::Turn).pass(10_000).page(json!({ "resourceVersion": "10" }), &[]);
    assert_eq!((story.state(), story.watcher.progress().last_contact), (Live, Some(0)));
}

#[test]
fn events_that_trickle_in_long_after_the_watch_was_due_do_not_keep_it_live() {
    let mut story = Story::live();
    for version in 11..17 {
        story.pass(10_000).event("MODIFIED", pod("b", version));
    }
    assert_eq!((story.state(), story.ask().asked()), (Stale, "check".into()));
}

#[test]
fn events_are_no_evidence_while_a_check_is_owed() {
    let mut story = Story::live();
    story.pass(5000).end().expect("watch 10").ok().pass(5000).event("MODIFIED", pod("b", 11));
    assert_eq!((story.state(), story.watcher.progress().last_contact), (Live, Some(0)));
}

#[test]
fn a_busy_watch_behind_a_doorbell_makes_the_check_that_it_owes() {
    let mut story = Story::new(with!(pods(), form: Form::Table), Settings::default()).synced();
    story.pass(5000).end();
    for lane in [Lane::Socket, Lane::Turn] {
        story.ask_by(lane).ok().event("MODIFIED", pod("b", 11));
    }
    story.pass(100).expect("check");
}

#[test]
fn a_continue_token_that_the_server_keeps_failing_is_given_up() {
    let mut story = Story::fresh();
    story.ask_by(Lane::Turn).page(json!({ "resourceVersion": "10", "continue": "t" }), &[pod("b", 5)]);
    for _ in 0..3 {
        assert_eq!(story.ask_by(Lane::Turn).param("continue"), Some("t"));
        story.refuse(504);
    }
    assert_eq!(story.ask_by(Lane::Turn).param("continue"), None);
}

#[test]
fn retry_after_holds_though_the_refusal_was_not_read_to_its_end() {
    for interruption in [Watcher::recheck, Watcher::suspend] {
        let mut story = Story::live();
        story.end_on_time().ask().head(with!(Response::default(), status: 429, retry_after: Some(9000)));
        let refused = story.now;
        story.act(interruption).act(Watcher::resume).await_need();
        assert!(story.now >= refused + 9000);
    }
}

#[test]
fn an_on_time_end_is_no_evidence_if_the_check_after_it_disagrees() {
    let mut story = Story::live();
    story.pass(5000).end().expect("watch 10").ok().end_on_time();
    story.check(20, &[pod("b", 5), pod("c", 6), pod("d", 7)]);
    assert_eq!(story.watcher.progress().last_contact, Some(0));
}

#[test]
fn a_check_from_before_a_failed_websocket_is_made_again() {
    let mut story = Story::live();
    story.cut().check(10, &[pod("b", 5), pod("c", 6)]).ask_by(Lane::Socket).cut();
    assert_eq!(story.expect("check").state(), Stale);
}

#[test]
fn a_check_that_outlasts_the_evidence_puts_nothing_in_the_cache() {
    let mut story = Story::live();
    story.pass(10_000).act(Watcher::recheck).expect("check").ok().pass(25_000);
    story.send(json!({ "items": [pod("a", 11)], "metadata": { "resourceVersion": "11" } }).to_string());
    assert_eq!((story.state(), story.names()), (Stale, vec!["b", "c"]));
}

#[test]
fn an_event_that_may_be_a_replay_is_no_evidence() {
    let mut story = Story::live();
    let left_off = story.end_on_time().now;
    story.pass(20_000).ask_by(Lane::Turn).ok().event("MODIFIED", pod("b", 11));
    assert_eq!(story.watcher.progress().last_contact, Some(left_off));
}

#[test]
fn an_empty_answer_slow_enough_to_look_on_time_is_not_believed_the_first_time() {
    let mut story = Story::live();
    story.cut().check(99, &[pod("b", 5), pod("c", 6)]);
    story.expect("watch 10").pass(3000).ok().end();
    assert_eq!(story.expect("watch 10").pass(3000).ok().end().cache_at(10).state(), Live);
}
