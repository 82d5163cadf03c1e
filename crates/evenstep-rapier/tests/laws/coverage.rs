//! How often each pair of features meets in one game.

use crate::plan::{HostVerb, Plan, Role, Trait, Verb};
use crate::{USUAL_SEEDS, plan_of, seeds};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

fn names<T: Debug>(kind: &str, features: impl IntoIterator<Item = T>) -> Vec<String> {
    features.into_iter().map(|feature| format!("{kind} {feature:?}")).collect()
}

fn features(plan: &Plan) -> BTreeSet<String> {
    let cues = || plan.beats.iter().flat_map(|beat| &beat.cues);
    let all = [
        names("role", plan.cast.iter().map(|actor| actor.role)),
        names("trait", plan.cast.iter().flat_map(|actor| &actor.traits)),
        names("act", cues().map(|cue| cue.act.verb)),
        names("priority", cues().map(|cue| cue.priority)),
        names("host", plan.beats.iter().flat_map(|beat| &beat.host).map(|act| act.verb)),
    ];
    all.into_iter().flatten().collect()
}

#[test]
fn every_pair_of_features_meets() {
    let mut met = BTreeMap::new();
    // A narrow range of seeds, as for one failure, would leave pairs out.
    for plan in (0..seeds().end.max(USUAL_SEEDS)).map(plan_of) {
        let features = features(&plan);
        for pair in
            features.iter().flat_map(|a| features.range(a.clone()..).skip(1).map(move |b| (a.clone(), b.clone())))
        {
            *met.entry(pair).or_insert(0) += 1;
        }
    }
    for ((a, b), count) in &met {
        println!("{count:6} {a} + {b}");
    }
    let count = Role::ALL.len() + Trait::ALL.len() + Verb::ALL.len() + HostVerb::ALL.len() + 11;
    println!("{count} features, {} pairs, the rarest met {} times", met.len(), met.values().min().unwrap());
    assert_eq!(met.len(), count * (count - 1) / 2);
}
