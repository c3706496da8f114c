//! Long runs with one chosen fault. They make the same checks as a seed, and count the cost too.

use crate::link::Limit;
use crate::servers::Routing;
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
        routing: Routing::OneServer,
        is_old_server: false,
        drops_close_frames: false,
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
                    panic!("broke \"{promise}\" at {} ms: {detail}; {:?}", self.now, self.setup);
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

const LANES: [Lanes; 3] = [Lanes::Streams, Lanes::Sockets, Lanes::Turns];

impl World {
    /// Lets `length` pass while other kinds are written twice a second. Gives how much of it was live.
    fn pass_quietly(&mut self, length: Time) -> Time {
        (0..length / 500).map(|_| (self.cluster.server.skip_revisions(1), self.pass(500, None)).1).sum()
    }

    /// Changes an object every second, and gives the most that a live page was behind. It excuses nothing.
    fn worst_lag(&mut self, length: Time) -> Time {
        let mut worst = 0;
        for _ in 0..length / 1000 {
            // Not the first object, which a probe compares.
            self.cluster.change(7, self.now);
            self.pass(1000, None);
            if self.client.live_since.is_some() {
                worst = worst.max(self.now - self.cluster.true_until(&self.page.shown, self.now).unwrap());
            }
        }
        worst
    }
}

#[test]
fn a_server_that_is_cut_off_from_etcd_is_not_live_for_over_forty_seconds() {
    let routings =
        [Routing::OneServer, Routing::RoundRobin(2), Routing::RoundRobin(3), Routing::Split, Routing::Random];
    let servers = [(Kind::Pod, false), (Kind::Pod, true), (Kind::Event, false)];
    for (routing, (kind, is_old)) in
        routings.into_iter().flat_map(|routing| servers.map(|server| (routing, server)))
    {
        for (lanes, selector) in
            LANES.into_iter().flat_map(|lanes| [(lanes, Selector::None), (lanes, Selector::Label)])
        {
            for cut_at in (1000..90_000).step_by(11_000) {
                // The manual's escapes: where no bookmark has come, only some routings give the server away.
                let has_had_bookmark = kind == Kind::Pod && !is_old && cut_at > 75_000;
                if routing == Routing::Random && !has_had_bookmark
                    || routing == Routing::Split && kind == Kind::Event
                {
                    continue;
                }
                let mut world = world(|setup| {
                    (setup.routing, setup.kind, setup.is_old_server) = (routing, kind, is_old);
                    (setup.lanes, setup.selector) = (lanes, selector);
                });
                world.pass_quietly(cut_at);
                world.cut_off_server(3 * MINUTE);
                let lag = world.worst_lag(3 * MINUTE);
                assert!(
                    lag <= 40_000,
                    "{lag} ms: {routing:?} {kind:?} {is_old} {lanes:?} {selector:?} {cut_at}"
                );
                world.pass(2 * MINUTE, None);
                assert!(world.is_current() && world.client.live_since.is_some());
            }
        }
    }
}

/// The requests and the lists of an hour in which the query selects nothing new. It must stay live.
fn quiet_hour(change: impl FnOnce(&mut Setup)) -> (u32, u32) {
    let mut world = world(change);
    world.pass(5000, None);
    assert_eq!((world.pass_quietly(60 * MINUTE), &world.faults), (60 * MINUTE, &vec![]), "{:?}", world.setup);
    (world.requests, world.lists)
}

#[test]
fn a_quiet_watch_makes_under_five_requests_a_minute_and_one_list() {
    for (lanes, drops_close_frames) in
        [(Lanes::Streams, false), (Lanes::Sockets, false), (Lanes::Sockets, true)]
    {
        let (requests, lists) =
            quiet_hour(|setup| (setup.lanes, setup.drops_close_frames) = (lanes, drops_close_frames));
        assert!(requests <= 285 && lists == 1, "{lanes:?}: {requests} requests, {lists} lists");
    }
}

#[test]
fn a_quiet_kind_with_no_bookmarks_is_listed_once_whatever_its_selector() {
    for (lanes, selector) in
        LANES.into_iter().flat_map(|lanes| [(lanes, Selector::None), (lanes, Selector::Label)])
    {
        let (requests, lists) =
            quiet_hour(|setup| (setup.is_old_server, setup.lanes, setup.selector) = (true, lanes, selector));
        assert!(
            lists == 1 && (lanes == Lanes::Turns || requests <= 430),
            "{lanes:?}: {requests} requests, {lists} lists"
        );
    }
}

#[test]
fn a_quiet_watch_stays_live_behind_a_balancer_and_in_a_hidden_page_and_at_any_bound() {
    for routing in [Routing::OneServer, Routing::RoundRobin(2), Routing::RoundRobin(3)] {
        for (lanes, kind) in LANES.into_iter().flat_map(|lanes| [(lanes, Kind::Pod), (lanes, Kind::Event)]) {
            // With a long queue for turns there is not always time to try every server, and it turns stale.
            if lanes == Lanes::Turns && routing != Routing::OneServer {
                continue;
            }
            for is_hidden in [false, true] {
                quiet_hour(|setup| {
                    (setup.routing, setup.lanes, setup.kind, setup.is_hidden) =
                        (routing, lanes, kind, is_hidden)
                });
            }
        }
    }
    for stale_after in [Settings::MIN_STALE_AFTER, 3000, 4000, 5000, 6000, 10_000, 600_000] {
        for (kind, is_old) in [(Kind::Pod, false), (Kind::Pod, true), (Kind::Event, false)] {
            quiet_hour(|setup| {
                (setup.settings.stale_after, setup.kind, setup.is_old_server) = (stale_after, kind, is_old)
            });
        }
    }
}

#[test]
fn quiet_events_do_not_renew_from_their_first_version_for_ever() {
    let mut world = world(|setup| setup.kind = Kind::Event);
    world.pass_quietly(60 * MINUTE);
    // 7,200 revisions are written. Renewing from the first would replay over half a million.
    assert!(
        world.replayed < 40_000 && world.lists < 40,
        "{} revisions, {} lists",
        world.replayed,
        world.lists
    );
}

#[test]
fn a_crd_that_gains_a_default_just_before_a_write_is_read_again() {
    let nothing: fn(&mut World) = |_| {};
    for (lanes, then) in
        LANES.into_iter().flat_map(|lanes| [nothing, World::reload, cut].map(|then| (lanes, then)))
    {
        // Some of these fall in the last second of a watch.
        for changed_at in (20_000..30_000).step_by(250) {
            let mut world = world(|setup| (setup.kind, setup.lanes) = (Kind::Widget, lanes));
            world.pass(changed_at, None);
            world.change_schema();
            world.next_write = None;
            world.pass(100, Some(100));
            world.pass(100, None);
            then(&mut world);
            world.pass(15_000, None);
            assert!(world.is_current() && world.client.live_since.is_some(), "{lanes:?} {changed_at}");
        }
    }

    fn cut(world: &mut World) {
        world.command(kubetide::proto::Watcher::suspend);
        world.resume_at = Some(world.now + 2000);
    }
}
