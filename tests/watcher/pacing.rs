//! What the watchers of one cluster do together.

use crate::story::*;
use kubetide::proto::{Lane, Pacing, State::*, Watcher};

fn sharing(pacing: &Pacing) -> Story {
    Story::paced_by(pacing).synced()
}

/// Runs busy watches that each end after 500 ms, for 20 s. Gives the requests of the last 10 s.
fn storm(count: usize, end: fn(&mut Story) -> &mut Story) -> u32 {
    let pacing = Pacing::default();
    let mut stories: Vec<_> = (0..count).map(|_| (sharing(&pacing), Some(500))).collect();
    let mut requests = 0;
    for now in (50..20_000).step_by(50) {
        for (story, ends_at) in &mut stories {
            story.pass(50);
            let version = story.watcher.progress().version.parse().unwrap_or(now);
            if ends_at.take_if(|time| *time <= now).is_some() {
                end(story.event("MODIFIED", pod("c", version + 1)));
            } else if story.watcher.poll_need().is_some() {
                requests += u32::from(now >= 10_000);
                let metadata = serde_json::json!({ "resourceVersion": version.to_string() });
                match &*story.ask().asked() {
                    "check" | "page" => _ = story.page(metadata, &[pod("b", 5), pod("c", version)]),
                    _ => *ends_at = Some(story.ok().now + 500),
                }
            }
        }
    }
    requests
}

#[test]
fn many_busy_watches_that_keep_ending_retry_ten_times_a_second_in_all() {
    let ends: [fn(&mut Story) -> &mut Story; 3] =
        [Story::cut, Story::end, |story| story.event("ERROR", status(410))];
    for end in ends {
        assert!((100..=220).contains(&storm(200, end)), "{} requests", storm(200, end));
    }
}

#[test]
fn one_break_of_many_watches_is_retried_at_once() {
    let pacing = Pacing::default();
    let mut stories: Vec<_> = (0..200).map(|_| sharing(&pacing)).collect();
    assert!(stories.iter_mut().all(|story| story.cut().await_need() <= 100));
}

#[test]
fn no_watch_waits_over_thirty_seconds_for_its_place_and_a_person_skips_the_wait() {
    let pacing = Pacing::default();
    let mut stories: Vec<_> = (0..1000).map(|_| sharing(&pacing)).collect();
    let wait = |story: &mut Story| story.cut().ask().cut().pass(200).watcher.progress().retry_at.unwrap_or(0);
    assert!((20_000..=30_500).contains(&stories.iter_mut().map(wait).max().unwrap()));
    assert!(stories.iter_mut().all(|story| story.act(Watcher::retry).await_need() == 0));
}

#[test]
fn in_a_hidden_page_a_watch_takes_a_turn_only_as_often_as_live_needs() {
    let pacing = Pacing::default();
    let mut story = sharing(&pacing);
    pacing.set_hidden(true);
    story.end_on_time();
    let mut requests = 0;
    while story.now < 3_600_000 {
        turn(&mut story);
        requests += 1;
    }
    assert!(requests < 450, "{requests} requests");
    if story.watcher.poll_need().is_some() {
        turn(&mut story);
    }
    pacing.set_hidden(false);
    assert_eq!(story.act(Watcher::wake).await_need(), 0);
    assert_eq!((turn(&mut story).await_need(), story.states), (0, vec![Live]));
}

/// Answers the next request, for a cluster in which nothing is written.
fn turn(story: &mut Story) -> &mut Story {
    match &*story.ask_by(Lane::Turn).asked() {
        "check" => story.page(serde_json::json!({ "resourceVersion": "10", "continue": "t" }), &[]),
        _ => story.ok().end_on_time(),
    }
}
