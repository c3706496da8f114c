//! Lists in place of a watch, and evidence on demand.

use crate::story::*;
use kubetide::proto::{Cause, Lane, Millis, Pacing, Settings, State::*, Watcher};

fn polling(period: Millis) -> Story {
    let mut story = Story::new(pods(), with!(Settings::default(), poll: Some(period)));
    story.list(10, &[pod("a", 5), pod("b", 6)]);
    story.mirror.events.clear();
    story
}

#[test]
fn a_kind_with_no_watch_is_listed_at_each_period_and_stays_live() {
    let mut story = polling(15_000);
    story.expect("watch 10").refuse(405).expect("watch 10").refuse(405);
    for round in 0..40 {
        assert_eq!(story.await_need(), 15_000);
        story.list("", &[pod("b", 7 + round)]);
    }
    assert_eq!((story.names(), story.watcher.progress().is_polling), (vec!["b"], true));
    assert_eq!((story.faults.len(), story.states), (0, vec![Connecting, Syncing, Live]));
}

#[test]
fn a_role_that_may_not_watch_polls_until_it_may() {
    let mut story = polling(10_000);
    story.expect("watch 10").refuse(403);
    while story.now < 290_000 {
        story.list(10, &[pod("a", 5)]);
    }
    story.expect("watch 10").ok().end_on_time().expect("watch 10");
    assert_eq!((story.faults.len(), story.state(), story.watcher.progress().is_polling), (0, Live, false));
}

#[test]
fn a_poll_that_fails_is_reported_and_one_that_is_rarer_than_the_bound_is_stale_between() {
    let mut story = polling(60_000);
    story.expect("watch 10").refuse(403);
    assert_eq!((story.pass(30_000).state(), story.faults.len()), (Stale, 0));
    assert_eq!(story.list(11, &[]).state(), Live);
    story.expect("page").refuse(403);
    assert_eq!((story.state(), story.causes()), (Stale, vec![Cause::Api]));
    assert_eq!(story.list(12, &[]).state(), Live);
}

#[test]
fn a_list_with_no_version_is_not_repeated_in_a_loop_before_polling_begins() {
    let mut story = Story::new(pods(), with!(Settings::default(), poll: Some(5000)));
    story.list("", &[pod("a", "")]).ask().refuse(405).ask().refuse(405);
    assert_eq!((story.await_need(), story.faults.len()), (5000, 0));
}

#[test]
fn asked_to_verify_a_quiet_watch_gives_new_evidence_at_its_next_bookmark() {
    let mut story = Story::live();
    story.pass(3000).act(Watcher::verify);
    story.probe(12, 2).expect("watch 10").ok().pass(1000);
    assert_eq!(story.watcher.progress().last_contact, Some(0));
    assert_eq!(story.bookmark(12).watcher.progress().last_contact, Some(3000));
    story.pass(2000).end();
    assert!(story.ask().seconds() > 10, "the next watch is a long one again");
    assert_eq!((story.faults.len(), story.states), (0, vec![Live]));
}

#[test]
fn asked_to_verify_a_polling_watcher_lists_at_once() {
    let mut story = polling(15_000);
    story.expect("watch 10").refuse(403).pass(1000).act(Watcher::verify);
    assert_eq!(story.await_need(), 0);
}

#[test]
fn one_socket_that_fails_makes_all_wait_and_then_one_tries_for_the_others() {
    let pacing = Pacing::default();
    let mut story = Story::paced_by(&pacing).synced();
    story.end_on_time().ask_by(Lane::Socket).cut();
    let failed = story.now;
    assert!(!pacing.claim_socket(failed + 999));
    assert_eq!([pacing.claim_socket(failed + 1000), pacing.claim_socket(failed + 1000)], [true, false]);
    story.pass(1000).ask_by(Lane::Socket).ok();
    assert_eq!([pacing.claim_socket(story.now), pacing.claim_socket(story.now)], [true, true]);
}

#[test]
fn a_role_that_is_revoked_shows_at_once_and_not_at_the_next_poll() {
    let mut story = polling(15_000);
    story.expect("watch 10").ok().pass(5000).end().expect("watch 10").refuse(403);
    assert_eq!(story.await_need(), 0);
    assert_eq!((story.expect("page").refuse(403).state(), story.causes()), (Stale, vec![Cause::Api]));
}
