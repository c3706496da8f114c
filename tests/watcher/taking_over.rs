use crate::story::*;
use kubetide::proto::{Millis, Settings, State::*, Watcher};
use kubetide::store::Store;

/// A watcher that starts at 100 s with pod `b` at version 10, which another proved current at `proved`.
fn taken_over(proved: Millis) -> Story {
    let mut store = Store::new(1);
    store.restore("ns", "b", "uid-b");
    let mut watcher =
        Watcher::new(pods(), Settings::default(), Default::default(), store, "10".into(), 100_000);
    watcher.take_over(proved);
    Story { now: 100_000, ..Story::of(watcher) }
}

#[test]
fn it_stays_live_through_its_check_and_then_has_evidence_of_its_own() {
    let mut story = taken_over(95_000);
    assert_eq!(story.watcher.progress().last_contact, Some(95_000));
    story.check(11, &[pod("b", 5)]).expect("watch 10").ok().pass(1000).bookmark(11);
    assert_eq!((story.watcher.progress().last_contact, story.states), (Some(100_000), vec![Live]));
}

#[test]
fn with_no_answer_it_is_stale_when_the_other_would_have_been() {
    let mut story = taken_over(80_000);
    assert_eq!(story.expect("check").pass(9000).state(), Live);
    assert_eq!(story.pass(1000).state(), Stale);
}

#[test]
fn evidence_that_is_about_to_run_out_is_not_taken() {
    assert_eq!(taken_over(72_000).state(), Stale);
}

#[test]
fn a_cluster_that_was_restored_meanwhile_is_listed() {
    let mut story = taken_over(99_000);
    assert_eq!(story.check(9, &[pod("b", 5)]).state(), Stale);
    story.expect("page");
}

#[test]
fn a_list_that_was_sent_early_proves_only_that_moment() {
    let mut story = Story { now: 1500, ..Story::fresh() };
    story.watcher.sent_early(200);
    story.list(10, &[pod("b", 5)]);
    assert_eq!(story.watcher.progress().last_contact, Some(200));
}

#[test]
fn a_request_that_replaces_an_early_one_has_its_own_time() {
    let mut story = Story::fresh();
    story.watcher.sent_early(0);
    story.act(Watcher::suspend).pass(60_000).act(Watcher::resume).list(10, &[pod("b", 5)]);
    assert_eq!((story.state(), story.watcher.progress().last_contact), (Live, Some(60_000)));
}
