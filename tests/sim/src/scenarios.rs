//! Long runs with one chosen fault. They make the same checks as a seed, and count the cost too.

use crate::link::Limit;
use crate::setup::{Kind, Lanes, Proxy, Selector, Setup};
use crate::world::World;
use crate::{Time, Violation};
use fastrand::Rng;
use kubetide::proto::{Cause, Form, Settings};
use kubetide_server::Config;

const MINUTE: Time = 60_000;

/// Eight pods on a healthy server, with the default settings and no writes but the test's own.
fn world(change: impl FnOnce(&mut Setup)) -> World {
    let mut setup = Setup {
        kind: Kind::Pod,
        form: Form::Object,
        selector: Selector::None,
        one_namespace: false,
        settings: Settings::default(),
        server: Config::default(),
        quirk: None,
        lanes: Lanes::Streams,
        is_hidden: false,
        proxy: Proxy::Transparent,
        latency: 20,
        page_size: 500,
        write_gap: 0,
        padding: 0,
    };
    change(&mut setup);
    let mut world = World::with(setup, Rng::with_seed(1), false);
    world.next_write = None;
    (0..8).for_each(|key| world.cluster.change(key, 0));
    world
}

impl World {
    /// Lets `length` pass, with a change to one object every `gap`. Gives how much of it was live.
    fn pass(&mut self, length: Time, gap: Option<Time>) -> Time {
        let (end, mut live) = (self.now + length, 0);
        while self.now < end {
            let next = gap.map_or(end, |gap| end.min(self.now + gap));
            while self.now < next {
                let (before, was_live) = (self.now, self.client.live_since.is_some());
                if let Err(Violation(promise, detail)) = self.step(next) {
                    panic!("broke \"{promise}\" at {} ms: {detail}", self.now);
                }
                live += if was_live { self.now - before } else { 0 };
            }
            if gap.is_some() {
                self.cluster.change(self.rng.usize(..8), self.now);
            }
        }
        live
    }

    fn limit_link(&mut self, bytes_per_second: u64, buffer_bytes: u64) {
        self.link.borrow_mut().limit(Limit { bytes_per_second, buffer_bytes, until: Time::MAX });
    }
}

#[test]
fn a_link_that_carries_half_of_the_changes_is_never_live_while_behind_and_lists_to_catch_up() {
    for lanes in [Lanes::Streams, Lanes::Sockets, Lanes::Turns] {
        for buffer_bytes in [1, 16_000, 64_000] {
            let mut world = world(|setup| (setup.padding, setup.lanes) = (1700, lanes));
            world.limit_link(10_000, buffer_bytes);
            let live = world.pass(10 * MINUTE, Some(100));
            let case = format!("{lanes:?}, {buffer_bytes}: live for {live} ms, {} lists", world.lists);
            assert!(world.faults.contains(&Cause::Behind), "{case}");
            assert!(live > 2 * MINUTE && (5..40).contains(&world.lists), "{case}");
        }
    }
}

#[test]
fn a_link_with_minutes_of_buffer_is_not_live_while_behind() {
    let mut world = world(|setup| setup.padding = 1700);
    world.limit_link(10_000, 4_000_000);
    world.pass(10 * MINUTE, Some(100));
    assert!(world.faults.contains(&Cause::Behind));
}

#[test]
fn a_busy_watch_on_a_link_that_keeps_up_stays_live_with_one_list() {
    for form in [Form::Object, Form::Table] {
        for lanes in [Lanes::Streams, Lanes::Sockets, Lanes::Turns] {
            let mut world = world(|setup| (setup.padding, setup.lanes, setup.form) = (1700, lanes, form));
            world.limit_link(100_000, 64_000);
            world.pass(5000, None);
            assert_eq!(world.pass(10 * MINUTE, Some(100)), 10 * MINUTE, "{form:?} {lanes:?}");
            assert_eq!((world.lists, world.faults), (1, vec![]));
        }
    }
}

fn filtered_events(lanes: Lanes) -> World {
    let mut world =
        world(|setup| (setup.kind, setup.selector, setup.lanes) = (Kind::Event, Selector::Field, lanes));
    world.pass(5000, None);
    world
}

#[test]
fn filtered_events_that_resume_after_many_others_are_not_live_with_one_missing() {
    for lanes in [Lanes::Streams, Lanes::Sockets, Lanes::Turns] {
        let mut world = filtered_events(lanes);
        world.command(kubetide::proto::Watcher::suspend);
        world.resume_at = Some(world.now + MINUTE);
        world.other_writes_until = world.now + 15_000;
        world.pass(15_000, None);
        // Not the first object, which the check after the pause would compare.
        world.cluster.change(7, world.now);
        assert!(world.pass(2 * MINUTE, None) > MINUTE);
        assert_eq!(world.page.shown, *world.cluster.view());
    }
}

#[test]
fn idle_filtered_events_do_not_make_the_server_replay_the_same_revisions_again_and_again() {
    let mut world = filtered_events(Lanes::Streams);
    world.other_writes_until = world.now + 15_000;
    assert_eq!(world.pass(10 * MINUTE, None), 10 * MINUTE);
    assert!(
        world.replayed < 15_000 && world.lists <= 3,
        "{} revisions, {} lists",
        world.replayed,
        world.lists
    );
}

#[test]
fn a_list_slower_than_the_servers_history_is_reported_and_seldom_repeated() {
    for page_size in [2, 500] {
        // The list takes 90 s, and 75 changes are kept, which come one a second.
        let mut world =
            world(|setup| (setup.padding, setup.server.history, setup.page_size) = (11_000, 75, page_size));
        world.limit_link(1000, 16_000);
        assert_eq!(world.pass(60 * MINUTE, Some(1000)), 0);
        assert!(world.faults.contains(&Cause::ListExpired) && world.lists <= 10, "{} lists", world.lists);
    }
}
