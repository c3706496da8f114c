use crate::story::*;
use kubetide::proto::{Form, Lane, Settings, State::*};
use serde_json::json;

fn table() -> Story {
    let mut story = Story::new(with!(pods(), form: Form::Table), Settings::default()).synced();
    story.end_on_time();
    story
}

#[test]
fn a_socket_that_does_not_open_is_followed_at_once_by_a_fetch_that_tells_why() {
    let mut story = Story::live();
    story.end_on_time().ask_by(Lane::Socket).cut();
    assert_eq!((story.watcher.poll_need().map(|need| need.socket), story.faults.len()), (Some(false), 0));
    assert_eq!(story.ask_by(Lane::Turn).refuse(403).faults[0].http_status, 403);
}

#[test]
fn a_tables_socket_is_only_a_doorbell_for_a_short_fetch() {
    let mut story = table();
    story.ask_by(Lane::Socket).ok().event("ADDED", pod("a", 11));
    assert_eq!((story.names().len(), story.watcher.poll_need().map(|need| need.socket)), (2, Some(false)));
    assert_eq!(story.ask_by(Lane::Turn).asked(), "watch 10");
    story
        .ok()
        .event("ADDED", json!({ "kind": "Table", "rows": [{ "cells": ["a"], "object": pod("a", 11) }] }));
    assert_eq!(story.pass(20).watcher.ticket(), None, "the turn ends as soon as it has the change");
    story.await_need();
    assert_eq!(story.watcher.poll_need().map(|need| need.socket), Some(true));
    assert_eq!((&story.mirror.cells["ns/a"], story.states), (&json!(["a"]), vec![Live]));
}

#[test]
fn a_quiet_doorbell_keeps_a_table_live_with_no_fetch() {
    let mut story = table();
    for _ in 0..10 {
        story.ask_by(Lane::Socket).ok().end_on_time();
        assert_eq!(story.watcher.poll_need().map(|need| need.socket), Some(true));
    }
    assert_eq!(story.states, [Live]);
}

#[test]
fn a_turn_lasts_a_second_and_too_long_a_queue_shows_as_stale() {
    let mut story = Story::live();
    story.end_on_time().pass(10_000).ask_by(Lane::Turn).ok();
    assert_eq!((story.end_on_time().state(), story.param("timeoutSeconds")), (Live, Some("1")));
    assert_eq!(story.pass(30_000).state(), Stale);
    assert_eq!(story.ask_by(Lane::Turn).ok().event("MODIFIED", pod("b", 11)).state(), Stale);
}
