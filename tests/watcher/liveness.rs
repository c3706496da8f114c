use crate::story::*;
use kubetide::proto::{Cause, Clock, State::*, Watcher};
use std::collections::BTreeSet;

#[test]
fn a_quiet_watch_stays_live_for_an_hour_on_watches_of_about_25_seconds() {
    let mut story = Story::live();
    let mut timeouts = Vec::new();
    while story.now < 3_600_000 {
        story.end_on_time().expect("watch 10").ok();
        timeouts.push(story.param("timeoutSeconds").unwrap().to_string());
    }
    assert!((138..=144).contains(&timeouts.len()));
    assert!(BTreeSet::from_iter(timeouts).len() > 1);
    assert_eq!((story.states, story.faults), (vec![Live], vec![]));
}

#[test]
fn headers_that_a_proxy_holds_back_are_no_outage() {
    let mut story = Story::live();
    story.end_on_time();
    for _ in 0..10 {
        let seconds = story.expect("watch 10").seconds();
        story
            .pass(seconds * 1000 - 4000)
            .probe_beside(serde_json::json!({ "resourceVersion": "10", "continue": "t" }), &[]);
        story.pass(4000).ok().end();
    }
    assert_eq!((story.states, story.faults), (vec![Live], vec![]));
}

#[test]
fn a_half_open_socket_is_stale_within_the_limit_and_is_replaced() {
    let mut story = Story::live();
    assert_eq!(story.pass(29_000).state(), Live);
    assert_eq!(story.pass(1000).state(), Stale);
    assert_eq!(story.faults.iter().map(|fault| fault.cause).collect::<Vec<_>>(), [Cause::Silence]);
    assert!(story.await_need() <= 100);
    story.expect("check");
}

#[test]
fn bytes_that_make_no_event_are_no_evidence() {
    let mut story = Story::live();
    for _ in 0..30 {
        story.pass(1000).send("\n");
    }
    assert_eq!(story.state(), Stale);
}

#[test]
fn an_event_buffered_during_a_sleep_does_not_vouch_for_the_present() {
    let mut story = Story::live();
    story.now += 3_600_000;
    assert_eq!(story.event("MODIFIED", pod("b", 11)).state(), Stale);
    story.expect("check");
}

#[test]
fn a_bookmark_moves_the_point_to_resume_from() {
    Story::live().bookmark(500).end_on_time().expect("watch 500");
}

#[test]
fn a_410_at_a_renewal_is_listed_without_a_flicker() {
    let mut story = Story::live();
    story.end_on_time().ask().ok().event("ERROR", status(410)).list(99, &[pod("b", 5), pod("c", 6)]);
    assert_eq!((story.states, story.mirror.events), (vec![Live], vec![]));
}

#[test]
fn a_proxy_that_closes_quiet_watches_early_causes_no_flicker_and_no_list() {
    let mut story = Story::live();
    while story.now < 600_000 {
        match story.param("timeoutSeconds").map(|seconds| seconds.parse::<u64>().unwrap()) {
            Some(seconds) => story.ok().pass(seconds.min(10) * 1000).end(),
            None => {
                assert_eq!(story.asked(), "check");
                story.page(serde_json::json!({ "resourceVersion": "10", "continue": "t" }), &[pod("b", 5)])
            }
        }
        .ask();
    }
    assert_eq!((story.states, story.faults), (vec![Live], vec![]));
}

#[test]
fn a_suspended_watcher_holds_no_connection_and_no_timer_and_checks_when_resumed() {
    let mut story = Story::live();
    story.act(Watcher::suspend);
    assert_eq!((story.watcher.ticket(), story.watcher.poll_deadline(), story.state()), (None, None, Stale));
    assert_eq!(story.pass(60_000).act(Watcher::resume).await_need(), 0);
    story.expect("check");
}

#[test]
fn a_change_of_network_is_checked_at_once_without_leaving_live() {
    let mut story = Story::live();
    story.act(Watcher::recheck).check(10, &[pod("b", 5), pod("c", 6)]).expect("watch 10");
    assert_eq!((story.now, story.states), (0, vec![Live]));
}

#[test]
fn the_clock_counts_sleep_and_ignores_being_set_back() {
    let mut clock = Clock::default();
    assert_eq!(clock.read(1_000_000, 50), 0);
    assert_eq!(clock.read(1_060_000, 60), 60_000, "the monotonic clock stood still");
    assert_eq!(clock.read(5000, 160), 60_100, "the wall clock was set back");
    assert_eq!(clock.read(15_000, 170), 70_100, "sleep still counts afterwards");
    assert_eq!(clock.read(15_900, 170), 71_000);
    assert_eq!(clock.read(0, 670), 71_500, "a small step forward does not stall it after a step back");
}

#[test]
fn only_a_break_or_a_failed_try_counts_as_reconnecting() {
    let status = |story: &Story| (story.state(), story.watcher.progress().is_reconnecting);
    let mut story = Story::fresh();
    assert_eq!(status(story.ask().cut()), (Connecting, true));
    // The list is so slow that its evidence is old on arrival.
    story.ask().pass(20_000).page(serde_json::json!({ "resourceVersion": "10" }), &[]);
    assert_eq!(status(&story), (Syncing, false));

    let mut story = Story::live();
    assert_eq!(status(story.end_on_time().pass(30_000)), (Stale, false));
    let mut story = Story::live();
    assert_eq!(status(story.cut()), (Stale, true));
    story.check(10, &[pod("b", 5), pod("c", 6)]).ask().ok().pass(250);
    assert_eq!(status(&story), (Live, false));
    assert_eq!(status(story.act(kubetide::proto::Watcher::suspend)), (Stale, true));
}
