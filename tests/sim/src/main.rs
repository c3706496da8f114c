//! The real client against the in-memory server, through seeded faults, on a fake clock.
//! `docs/simulator.md` says what is injected and what is checked.

#[macro_use]
#[path = "../../common/with.rs"]
mod with;

mod client;
mod cluster;
#[path = "../../common/delta.rs"]
mod delta;
mod faults;
mod freshness;
mod link;
mod network;
mod pace;
mod page;
#[cfg(test)]
mod scenarios;
mod servers;
mod setup;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;
use std::process::ExitCode;
use world::World;

const USAGE: &str = "usage: npm run sim -- [--seeds COUNT] [--from FIRST] | --replay SEED";
const DEFAULT_SEEDS: u64 = 10_000;
const PROGRESS_EVERY: u64 = 100_000;

/// Milliseconds of true time since the run began.
type Time = u64;

/// A broken promise: which, and how.
struct Violation(&'static str, String);

type Verdict = Result<(), Violation>;

#[derive(Default)]
struct Summary {
    /// How many runs met each fault and each path.
    met: BTreeMap<&'static str, u64>,
    /// The failed seeds, by the promise that they broke.
    failed: BTreeMap<&'static str, Vec<u64>>,
}

fn run(seeds: Range<u64>) -> Summary {
    let mut summary = Summary::default();
    for seed in seeds.clone() {
        let outcome = std::panic::catch_unwind(|| {
            let mut world = World::new(seed, false);
            (world.run(), world.met)
        });
        let (verdict, met) =
            outcome.unwrap_or_else(|_| (Err(Violation("no panic", String::new())), Vec::new()));
        met.into_iter().for_each(|name| *summary.met.entry(name).or_default() += 1);
        if let Err(Violation(promise, detail)) = verdict {
            let failed = summary.failed.entry(promise).or_default();
            failed.push(seed);
            if failed.len() <= 5 {
                println!("seed {seed} broke \"{promise}\": {detail}");
            }
        }
        if (seed + 1 - seeds.start).is_multiple_of(PROGRESS_EVERY) {
            println!("{} seeds done", seed + 1 - seeds.start);
        }
    }
    summary
}

fn report(seeds: Range<u64>) -> bool {
    let summary = run(seeds.clone());
    for (name, runs) in &summary.met {
        println!("{runs:>9} runs met: {name}");
    }
    for (promise, seeds) in &summary.failed {
        println!("{:>9} runs BROKE \"{promise}\"; see: npm run sim -- --replay {}", seeds.len(), seeds[0]);
    }
    println!("seeds {seeds:?}: {} failed", summary.failed.values().map(Vec::len).sum::<usize>());
    summary.failed.is_empty()
}

fn replay(seed: u64) -> bool {
    let verdict = World::new(seed, true).run();
    match &verdict {
        Ok(()) => println!("seed {seed} passed"),
        Err(Violation(promise, detail)) => println!("seed {seed} broke \"{promise}\": {detail}"),
    }
    verdict.is_ok()
}

/// Whether all passed, or `None` for arguments that make no sense.
fn obey(arguments: &[String]) -> Option<bool> {
    let (mut first, mut count) = (0u64, DEFAULT_SEEDS);
    for pair in arguments.chunks(2) {
        let number = pair.get(1)?.parse().ok()?;
        match pair[0].as_str() {
            "--replay" => return Some(replay(number)),
            "--from" => first = number,
            "--seeds" => count = number,
            _ => return None,
        }
    }
    Some(report(first..first.checked_add(count)?))
}

fn main() -> ExitCode {
    let passed = obey(&std::env::args().skip(1).collect::<Vec<_>>());
    if passed.is_none() {
        eprintln!("{USAGE}");
    }
    if passed == Some(true) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

#[test]
fn the_client_keeps_its_promises_through_every_fault() {
    let Summary { met, failed } = run(0..DEFAULT_SEEDS);
    assert!(failed.is_empty(), "{failed:?}; see: npm run sim -- --replay SEED");
    // A fault that is never injected, or a path that is never taken, would pass in silence.
    for name in faults::FAULTS.iter().map(|(name, _)| name).chain(&world::PATHS) {
        assert!(met.get(name).is_some_and(|runs| *runs >= 10), "too few runs met: {name}");
    }
}
