use crate::story::*;
use kubetide::proto::{Settings, State::*, Watcher};
use kubetide::store::Store;
use serde_json::json;

#[test]
fn a_blip_costs_one_small_list_and_is_live_only_after_the_replay() {
    let mut story = Story::live();
    story.cut().check(12, &[pod("a", 11), pod("b", 5)]).expect("watch 10").ok();
    assert_eq!(story.event("ADDED", pod("a", 11)).state(), Stale);
    assert_eq!(story.event("DELETED", pod("c", 12)).state(), Live);
    assert_eq!(story.mirror.events, ["ADDED a", "DELETED c"]);
}

#[test]
fn a_blip_in_which_only_other_kinds_changed_is_live_at_the_next_bookmark() {
    let mut story = Story::live();
    story.cut().check(99, &[pod("b", 5), pod("c", 6)]).expect("watch 10").ok();
    assert_eq!((story.pass(1000).state(), story.seconds()), (Stale, 3));
    assert_eq!(story.bookmark(99).state(), Live);
}

#[test]
fn a_replay_that_its_timeout_cuts_off_goes_on_before_it_is_live() {
    let mut story = Story::live();
    story.cut().check(99, &[pod("b", 5), pod("c", 50)]).ask().ok().pass(3000).event("MODIFIED", pod("c", 20));
    assert_eq!(story.end().expect("watch 20").state(), Stale);
}

#[test]
fn a_cluster_whose_version_is_behind_is_listed() {
    let mut story = Story::live();
    story.cut().check(9, &[pod("b", 5), pod("c", 6)]).list(9, &[pod("b", 5)]);
    assert_eq!(story.names(), ["b"]);
}

#[test]
fn a_replaced_cluster_whose_version_has_passed_ours_is_listed() {
    for first in [reborn("b", 40), pod("a", 3), pod("b", 4)] {
        Story::live().cut().check(50, &[first, pod("c", 6)]).expect("page");
    }
}

#[test]
fn a_replaced_cluster_is_found_by_its_count_after_the_replay() {
    for held in [vec![], vec![pod("a", 40)]] {
        let mut story = Story::live();
        story.cut().check(50, &held).expect("watch 10").ok();
        for pod in &held {
            story.event("ADDED", pod.clone());
        }
        story.end_on_time().list(50, &held);
        assert_eq!((story.names().len(), story.states), (held.len(), vec![Live, Stale, Live]));
    }
}

#[test]
fn with_a_selector_and_so_no_count_a_replaced_cluster_is_found_by_order() {
    let mut story = Story::live();
    story.cut().expect("check").page(json!({ "resourceVersion": "50", "continue": "t" }), &[pod("x", 40)]);
    assert_eq!(story.ask().ok().event("ADDED", pod("x", 40)).bookmark(50).state(), Stale);
    story.expect("page");
}

#[test]
fn a_cluster_restored_behind_an_early_clean_end_is_found_before_the_evidence_expires() {
    let mut story = Story::live();
    story.pass(2000).end().expect("watch 10").ok().end_on_time().check(7, &[pod("b", 5), pod("c", 6)]);
    assert_eq!(story.state(), Stale);
    assert!(story.now < 30_000);
}

#[test]
fn versions_are_ordered_as_numbers_of_any_size() {
    for (ours, theirs) in [("9", "10"), ("18446744073709551615", "18446744073709551616")] {
        let mut story = Story::fresh();
        story.list(ours, &[]).ask().cut().expect("check").page(json!({ "resourceVersion": theirs }), &[]);
        story.expect(&format!("watch {ours}"));
        let mut story = Story::fresh();
        story.list(theirs, &[]).ask().cut().expect("check").page(json!({ "resourceVersion": ours }), &[]);
        story.expect("page");
    }
}

#[test]
fn versions_with_no_order_recover_under_constant_change() {
    let mut story = Story::fresh();
    story.list("x1", &[pod("a", "x0")]).ask().cut();
    story.expect("check").page(json!({ "resourceVersion": "k7" }), &[pod("a", "x0")]).expect("watch x1").ok();
    assert_eq!(story.pass(1000).event("ADDED", pod("b", "b2")).end().state(), Stale);
    assert_eq!(story.list("c3", &[pod("a", "x0"), pod("b", "b2")]).expect("watch c3").state(), Live);
}

#[test]
fn a_restored_cache_starts_stale_and_fetches_only_the_gap() {
    let mut store = Store::new(1);
    store.restore("ns", "b", "uid-b");
    let mut story =
        Story::of(Watcher::new(pods(), Settings::default(), Default::default(), store, "10".into(), 0));
    story.check(11, &[pod("b", 5), pod("c", 11)]).expect("watch 10").ok().event("ADDED", pod("c", 11));
    assert_eq!((story.states, story.mirror.events), (vec![Stale, Live], vec!["ADDED c".to_string()]));
}
