//! The nine laws of `docs/architecture.md`, on random games that mix every feature.
//!
//! `EVENSTEP_SEEDS` is a count of seeds, or a range such as `700..701`. Add `--nocapture` to see how often each pair
//! of features met.

mod acts;
mod cast;
mod continuity;
mod coverage;
mod going_back;
mod jumps;
mod known;
mod past;
mod picture;
mod plan;
mod play;
mod readers;
mod sameness;
mod views;

use plan::{Plan, plan};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use std::ops::Range;

type Outcome = Result<(), String>;

/// Whether a law's twin is running, which does something that the law forbids.
#[derive(Clone, Copy, PartialEq)]
enum Breach {
    No,
    Yes,
}

macro_rules! ensure {
    ($holds:expr, $($why:tt)+) => {
        match $holds {
            true => {}
            false => return Err(format!($($why)+)),
        }
    };
}
use ensure;

/// Enough for every pair of features to meet.
const USUAL_SEEDS: u64 = 400;

fn seeds() -> Range<u64> {
    let Ok(wanted) = std::env::var("EVENSTEP_SEEDS") else { return 0..USUAL_SEEDS };
    let (from, to) = wanted.split_once("..").unwrap_or(("0", &wanted));
    from.parse().unwrap()..to.parse().unwrap()
}

fn runner(seed: u64) -> TestRunner {
    let rng_seed = RngSeed::Fixed(seed);
    TestRunner::new(Config { rng_seed, failure_persistence: None, max_shrink_iters: 20_000, ..Config::default() })
}

fn plan_of(seed: u64) -> Plan {
    plan().new_tree(&mut runner(seed)).unwrap().current()
}

/// Tries every seed, and shrinks the first few that fail, new failures before `known` ones.
fn check(law: fn(&Plan, Breach) -> Outcome, known: &[u64]) {
    let holds =
        |seed| std::panic::catch_unwind(|| law(&plan_of(seed), Breach::No)).is_ok_and(|outcome| outcome.is_ok());
    let failed: Vec<_> = seeds().filter(|&seed| !holds(seed)).collect();
    let (old, new): (Vec<u64>, Vec<u64>) = failed.iter().partition(|seed| known.contains(seed));
    for &seed in new.iter().chain(&old).take(3) {
        let mut runner = runner(seed);
        let tree = plan().new_tree(&mut runner).unwrap();
        let shrunk = runner.run_one(tree, |plan| law(&plan, Breach::No).map_err(TestCaseError::fail));
        if let Err(TestError::Fail(why, smallest)) = shrunk {
            println!("seed {seed}: {why}\n{smallest}");
        }
    }
    let expected: Vec<_> = seeds().filter(|seed| known.contains(seed)).collect();
    assert_eq!(failed, expected, "the seeds that failed, and those that are known to");
}

macro_rules! laws {
    ($($home:ident::$law:ident),+ $(,)?) => {$(
        mod $law {
            use crate::*;

            #[test]
            fn holds() {
                check($home::$law, known::breaches_of(stringify!($law)));
            }

            #[test]
            fn catches_a_breach() {
                let is_caught = |plan: Plan| $home::$law(&plan, Breach::No).is_ok() && $home::$law(&plan, Breach::Yes).is_err();
                assert!((0..100).map(plan_of).any(is_caught));
            }
        }
    )+};
}

laws! {
    sameness::only_shared_input_changes_the_hash,
    sameness::going_back_leaves_no_trace,
    going_back::a_rerun_has_the_same_events_and_rays,
    going_back::a_save_loads_into_a_new_game,
    going_back::a_corrected_prediction_ends_as_the_server_does,
    continuity::a_rollback_that_changes_nothing_is_not_seen,
    continuity::the_picture_is_continuous_or_cut,
    continuity::a_camera_fades_with_its_target,
    jumps::no_frame_shows_the_gap_of_a_jump,
    jumps::a_warp_of_everything_is_not_seen,
    sameness::order_is_kept_by_any_route,
    readers::every_reader_sees_the_same_picture,
    views::what_comes_from_a_frame_agrees_with_it,
    views::a_pin_shows_at_once_and_leaves_the_rest,
    past::a_history_has_what_was_drawn,
    past::a_recordings_poses_are_what_was_drawn,
}
