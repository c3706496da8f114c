//! Kinds whose CRD may change while they are watched.

use crate::story::*;
use kubetide::proto::{Pacing, Query, Settings, State::*, Watcher};
use kubetide::store::Store;

fn of_group(group: &str) -> Query {
    with!(pods(), group: group.into())
}

fn widgets() -> Story {
    Story::new(of_group("example.com"), Settings::default()).synced()
}

#[test]
fn a_watch_that_ends_early_is_made_again_from_its_start_and_repeats_no_event() {
    let mut story = widgets();
    story
        .event("ADDED", pod("a", 11))
        .event("DELETED", pod("a", 12))
        .pass(1000)
        .end()
        .expect("watch 10")
        .ok();
    story.event("ADDED", pod("a", 11)).event("DELETED", pod("a", 12)).event("ADDED", pod("d", 13));
    assert_eq!(story.mirror.events, ["ADDED a", "DELETED a", "ADDED d"]);
    story.pass(1000).cut().check(13, &[pod("b", 5), pod("c", 6), pod("d", 13)]).expect("watch 12");
}

#[test]
fn a_watch_that_ends_on_time_is_renewed_from_a_few_seconds_before_its_last_event() {
    let mut story = widgets();
    let last = 10 + story.seconds();
    for version in 11..=last {
        story.pass(1000).event("MODIFIED", pod("b", version));
    }
    story.end().probe(last, 2).ask();
    let from: u64 = story.param("resourceVersion").unwrap().parse().unwrap();
    assert!((last - 7..=last - 3).contains(&from), "{from} of {last}");
    widgets().event("MODIFIED", pod("b", 11)).end_on_time().expect("watch 11");
}

#[test]
fn only_a_custom_kind_is_listed_though_its_state_was_stored() {
    for (group, asked) in
        [("apps", "check"), ("networking.k8s.io", "check"), ("gateway.networking.k8s.io", "page")]
    {
        let watcher = Watcher::new(
            of_group(group),
            Settings::default(),
            Pacing::default(),
            Store::new(1),
            "10".into(),
            0,
        );
        assert_eq!(Story::of(watcher).expect(asked).state(), Stale);
    }
}
