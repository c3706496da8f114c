//! Watches that are silent, though their server may be cut off from etcd.

use crate::story::*;
use kubetide::proto::{Cause, Lane, Response, Settings, State::*, Watcher};
use serde_json::json;

/// A live watch whose probe, beside it, has found the cluster at `version` with `items`.
fn probed(version: u64, items: &[serde_json::Value]) -> Story {
    let mut story = Story::live();
    let metadata =
        json!({ "resourceVersion": version.to_string(), "continue": "t", "remainingItemCount": 1 });
    story.pass(story.seconds() * 1000 - 4000).probe_beside(metadata, items);
    story
}

#[test]
fn a_silent_watch_with_no_answer_to_a_list_is_stale_within_forty_seconds() {
    let mut story = Story::live();
    while story.asked() != "check" {
        story.pass(story.seconds() * 1000).ok().end().ask();
    }
    assert_eq!(story.pass(39_000 - story.now).state(), Live);
    assert_eq!((story.pass(1000).state(), story.causes()), (Stale, vec![Cause::Silence]));
}

#[test]
fn a_bookmark_that_reaches_the_probe_needs_no_further_request() {
    let mut story = probed(20, &[pod("b", 5)]);
    assert!(story.pass(2000).bookmark(20).pass(2000).end().expect("watch 20").seconds() >= 25);
}

#[test]
fn a_probe_that_disagrees_with_the_cache_leads_to_a_list() {
    assert_eq!(probed(7, &[pod("b", 5)]).expect("page").state(), Stale);
    assert_eq!(probed(20, &[reborn("b", 15)]).bookmark(20).expect("page").state(), Stale);
}

#[test]
fn a_probe_that_the_watch_has_overtaken_is_not_compared() {
    let mut story = Story::live();
    let asked = story.pass(story.seconds() * 1000 - 4000).now;
    story.watcher.start_probe(asked).unwrap();
    story.event("MODIFIED", pod("b", 12)).act(|watcher, now| {
        let list = json!({ "metadata": { "resourceVersion": "11" }, "items": [pod("b", 5)] });
        watcher.handle_probe_response(now, with!(Response::default(), status: 200));
        watcher.handle_probe_data(now, list.to_string().as_bytes());
        watcher.handle_probe_end(now);
    });
    assert_eq!((story.watcher.progress().last_contact, story.states), (Some(asked), vec![Live]));
}

#[test]
fn with_no_bookmark_a_watch_cache_that_has_nothing_new_stands_in() {
    let mut story = Story::new(with!(pods(), field_selector: "a=b".into()), Settings::default()).synced();
    story.end_on_time_at("20").cache_at(8);
    assert_eq!(story.param("fieldSelector"), Some("a%3Db%2Cmetadata.name%3D-"));
    assert!(story.expect("watch 10").seconds() >= 25);
}

#[test]
fn a_watch_cache_that_is_ahead_of_three_silent_watches_leads_to_a_list() {
    let mut story = Story::live();
    for _ in 0..5 {
        story.end_on_time_at("20").cache_at(20);
        for _ in 0..2 {
            story.expect("watch 10").ok().end_on_time();
        }
        story.list(10, &[pod("b", 5), pod("c", 6)]).ask().ok();
    }
    assert_eq!(story.states, [Live]);
}

#[test]
fn a_kind_that_shows_no_watch_cache_is_not_listed_for_ever() {
    let mut story = Story::live();
    let answers: [fn(&mut Story) -> &mut Story; 2] =
        [|story| story.cache_at(21), |story| story.expect("cache").refuse(403)];
    for answer in answers {
        answer(story.end_on_time_at("20")).ask().ok().end_on_time().ask().ok().end_on_time();
        story.list(10, &[pod("b", 5), pod("c", 6)]).ask().ok();
    }
    assert_eq!(story.end_on_time_at("20").expect("watch 10").seconds(), 1);
    assert!(story.ok().end_on_time().expect("watch 10").seconds() > 20);
    assert_eq!((story.states, story.faults), (vec![Live], vec![]));
}

#[test]
fn a_server_that_has_confirmed_with_bookmarks_is_held_to_it() {
    let mut story = probed(20, &[pod("b", 5)]);
    story.bookmark(20).pass(4000).end().ask().ok().end_on_time_at("30");
    story.expect("watch 20").ok().end_on_time().expect("watch 20").ok().end_on_time().expect("page");
}

#[test]
fn silence_does_not_answer_a_demand_for_evidence() {
    let mut story = Story::live();
    story.pass(3000).act(Watcher::verify).probe(12, 2).ask().ok().end_on_time();
    assert_eq!(story.watcher.progress().last_contact, Some(0));
}

#[test]
fn a_socket_that_breaks_just_when_it_was_due_has_ended() {
    for (lane, late, state, is_evidence) in
        [(Lane::Socket, 50, Live, true), (Lane::Socket, 1500, Live, false), (Lane::Stream, 50, Stale, false)]
    {
        let mut story = Story::live();
        let started = story.end_on_time().ask_by(lane).ok().now;
        assert_eq!(story.pass(story.seconds() * 1000 + late).cut().state(), state, "{lane:?} {late}");
        assert_eq!(story.watcher.progress().last_contact > Some(started), is_evidence);
    }
}
