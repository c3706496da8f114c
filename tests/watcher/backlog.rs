//! Watches whose end proves nothing: busy, compressed, or replayed in silence.

use crate::story::*;
use kubetide::proto::{Cause, Response, Settings, State::*, Watcher};
use serde_json::json;

#[test]
fn a_busy_watch_is_dated_by_a_probe_that_its_events_reach() {
    let mut story = Story::live();
    let asked = story.end_busy(11).now;
    story.probe(20, 2).expect("watch 11").ok().event("MODIFIED", pod("b", 19));
    assert_eq!(story.watcher.progress().last_contact, Some(0));
    story.event("MODIFIED", pod("b", 21));
    assert_eq!((story.watcher.progress().last_contact, story.states), (Some(asked), vec![Live]));
}

#[test]
fn watches_that_end_on_time_with_a_backlog_are_stale_within_the_limit_and_then_list() {
    let mut story = Story::live();
    story.end_busy(11).probe(5000, 2).ask().ok();
    let mut due = story.now + story.seconds() * 1000;
    for version in 12.. {
        if story.pass(500).event("MODIFIED", pod("b", version)).state() != Live {
            break;
        }
        if story.now >= due {
            due = story.end().ask().ok().now + story.seconds() * 1000;
        }
    }
    assert!(story.now <= 30_000);
    assert_eq!(story.causes(), [Cause::Behind]);
}

#[test]
fn a_backlog_that_is_not_yet_worth_a_slow_list_is_reported_all_the_same() {
    let mut story = Story::fresh();
    story.ask().pass(25_000).page(json!({ "resourceVersion": "10" }), &[pod("b", 5)]);
    story.ask().ok().end_busy(11).probe(5000, 1).ask().ok();
    let ticket = story.watcher.ticket();
    for version in 12..48 {
        story.pass(500).event("MODIFIED", pod("b", version));
    }
    assert_eq!((story.causes(), story.watcher.ticket()), (vec![Cause::Behind], ticket));
}

#[test]
fn a_watch_that_never_ends_is_renewed_while_it_is_busy() {
    let mut story = Story::live();
    story.pass(story.seconds() * 1000 + 2500).event("MODIFIED", pod("b", 11)).probe(11, 2).expect("watch 11");
    assert_eq!((story.pass(10_000).state(), story.causes()), (Live, vec![]));
}

#[test]
fn a_probe_that_finds_the_cluster_behind_the_cache_leads_to_a_list() {
    assert_eq!(Story::live().end_busy(11).probe(7, 2).expect("page").state(), Stale);
}

#[test]
fn only_watches_forbid_compression() {
    let mut story = Story::fresh();
    assert!(!story.ask().request.uncompressed);
    assert!(story.page(json!({ "resourceVersion": "10" }), &[]).ask().request.uncompressed);
}

#[test]
fn the_silence_of_a_watch_that_is_compressed_all_the_same_proves_nothing() {
    let mut story = Story::fresh();
    story.list(10, &[pod("b", 5), pod("c", 6)]).ask();
    story.head(with!(Response::default(), status: 200, compressed: true)).end_on_time_at("12");
    assert_eq!(story.watcher.progress().last_contact, Some(0));
    story.list(12, &[pod("b", 12)]);
    assert_eq!((story.names(), &story.states), (vec!["b"], &vec![Connecting, Syncing, Live]));
}

/// Events have no watch cache.
fn filtered() -> Story {
    Story::new(
        with!(pods(), plural: "events".into(), field_selector: "reason=Failed".into()),
        Settings::default(),
    )
    .synced()
}

#[test]
fn a_selector_without_bookmarks_is_probed_without_it_and_listed_once_its_version_is_old() {
    let mut story = filtered();
    story.end_busy(11).probe(400, 50);
    assert_eq!((story.param("fieldSelector"), story.asked()), (None, "probe".into()));
    for _ in 0..2 {
        story.expect("watch 11").ok().end_on_time();
    }
    story.list(1500, &[]).expect("watch 1500");
    assert_eq!(story.states, [Live]);
}

#[test]
fn a_replay_that_is_cheaper_than_a_list_is_preferred() {
    filtered().end_busy(11).probe(5000, 100_000).expect("watch 11");
}

#[test]
fn a_selector_without_bookmarks_does_not_resume_over_many_revisions() {
    let mut story = filtered();
    story.act(Watcher::suspend).act(Watcher::resume).check(15_010, &[pod("b", 5), pod("c", 6)]);
    assert_eq!(story.expect("page").state(), Stale);
}

#[test]
fn a_bookmark_shows_a_watch_cache_which_replays_nothing() {
    filtered().bookmark(11).end_on_time_at("5000").cache_at(11).expect("watch 11");
}

#[test]
fn a_watch_of_one_name_is_probed_by_that_name_and_needs_no_bookmark() {
    let mut story = Story::new(with!(pods(), field_selector: "metadata.name=b".into()), Settings::default());
    story.list(10, &[pod("b", 5)]).ask().ok().cut().check(99, &[pod("b", 5)]);
    assert_eq!(story.param("fieldSelector"), Some("metadata.name%3Db"));
    assert_eq!((story.expect("watch 10").ok().end_on_time().state(), story.seconds()), (Live, 1));
}

#[test]
fn a_role_that_needs_the_selector_is_probed_with_it() {
    let mut story = filtered();
    story.end_busy(11).expect("probe").refuse(403).check(20, &[pod("b", 11), pod("c", 6)]).expect("watch 11");
    assert_eq!((story.causes(), story.states), (vec![], vec![Live]));
}
