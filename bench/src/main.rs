//! Measures one second of play, 50 steps and 240 frames, on one core. `docs/speed.md` has the method.

mod bevy_app;
mod churn;
mod cliffs;
mod extras;
mod limit;
mod ours;
mod physics;
mod plain;
mod rigs;
mod scenes;
mod state;
mod timing;

use clap::{Parser, ValueEnum};
use evenstep::SimdLevel;
use extras::Extra;
use plain::{Loop, Plain};
use scenes::{Kind, Scene};
use serde_json::{Value, json};
use timing::{Contender, race};

#[global_allocator]
static ALLOCATOR: &stats_alloc::StatsAlloc<std::alloc::System> = &stats_alloc::INSTRUMENTED_SYSTEM;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const TABLE: [(Kind, usize); 5] = [
    (Kind::Flat, 10_000),
    (Kind::Tree, 10_000),
    (Kind::Ragged, 10_000),
    (Kind::Tree, 1_000_000),
    (Kind::Sparse, 100_000),
];

/// Measures evenstep against Bevy, a plain loop and the memory limit.
#[derive(Debug, Parser)]
struct Arguments {
    /// Print the table as a list of {scene, nodes, evenstep, bevy, plain, limit}, in milliseconds
    #[arg(long)]
    json: bool,
    /// The instruction set for evenstep: avx512, avx2, sse4.2, sse2 or neon [default: the best]
    #[arg(long)]
    level: Option<String>,
    /// Measure only these scenes
    #[arg(long, value_delimiter = ',')]
    scene: Vec<Kind>,
    /// Measure only the rows of this size
    #[arg(long)]
    nodes: Option<usize>,
    /// Measure only these
    #[arg(long, value_delimiter = ',', conflicts_with = "json")]
    extra: Vec<Extra>,
}

/// A pool whose threads each keep to a core, the last ones first.
fn pool(threads: usize) -> Outcome<rayon::ThreadPool> {
    static CORES: std::sync::LazyLock<Vec<core_affinity::CoreId>> =
        std::sync::LazyLock::new(|| core_affinity::get_core_ids().unwrap_or_default());
    let cores = &*CORES;
    let pin = move |thread| {
        cores.iter().rev().nth(thread).into_iter().for_each(|&core| _ = core_affinity::set_for_current(core))
    };
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(pin).build()?)
}

/// Refuses a result if the contenders did not draw the same picture.
fn check_agreement(ours: &mut dyn Contender, rival: &mut dyn Contender, nodes: usize) -> Outcome {
    let (ours, theirs) = (ours.matrices(), rival.matrices());
    let close = |a: &[[f32; 4]; 3], b: &[[f32; 4]; 3]| {
        a.as_flattened().iter().zip(b.as_flattened()).all(|(a, b)| (a - b).abs() < 2e-3)
    };
    match (0..nodes).find(|&node| !ours.get(node).zip(theirs.get(node)).is_some_and(|(a, b)| close(a, b))) {
        Some(node) => {
            Err(format!("the contenders disagree on node {node}: {:?} against {:?}", ours.get(node), theirs.get(node))
                .into())
        }
        None => Ok(()),
    }
}

fn measure(kind: Kind, nodes: usize, level: SimdLevel) -> Outcome<Value> {
    let scene = Scene::new(kind, nodes);
    let (mut ours, mut bevy) = (ours::Ours::new(&scene, level, ours::Writes::Slices)?, bevy_app::Bevy::new(&scene));
    let (mut plain, mut limit) = (Plain::new(&scene, Loop::Staged), limit::Limit::new(&scene));
    let mut one_pass = Plain::new(&scene, Loop::OnePass);
    let times = race(&mut [&mut ours, &mut bevy, &mut plain, &mut limit, &mut one_pass]);
    check_agreement(&mut ours, &mut bevy, nodes).and(check_agreement(&mut ours, &mut plain, nodes))?;
    let [step, frame] = [times[0].step(), times[0].frame()].map(|time| 1e9 * time / nodes as f64);
    Ok(json!({
        "scene": format!("{kind:?}").to_lowercase(), "nodes": nodes,
        "evenstep": times[0].second(), "bevy": times[1].second(), "plain": times[2].second(), "limit": times[3].second(),
        "step_ns": step, "frame_ns": frame, "one_pass": times[4].second(),
    }))
}

/// Bevy's best for a sparse scene needs a Cargo feature that slows it elsewhere, so that row comes from a second build.
fn measure_in_second_build(level: SimdLevel) -> Outcome<Value> {
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let target = concat!(env!("CARGO_MANIFEST_DIR"), "/target/multi-threaded");
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args([
        "run",
        "--release",
        "--manifest-path",
        manifest,
        "--features",
        "bevy-multi-threaded",
        "--target-dir",
        target,
        "--",
    ]);
    let output = cargo
        .args(["--json", "--scene", "sparse", "--level", level.name()])
        .stderr(std::process::Stdio::inherit())
        .output()?;
    Ok(serde_json::from_slice::<Value>(&output.stdout)?[0].take())
}

fn print_row(row: &Value) {
    let [ours, bevy, plain, limit, step, frame, nodes] =
        ["evenstep", "bevy", "plain", "limit", "step_ns", "frame_ns", "nodes"]
            .map(|key| row[key].as_f64().unwrap_or(f64::NAN));
    let (scene, ratios) = (row["scene"].as_str().unwrap_or_default(), [bevy / ours, plain / ours, ours / limit]);
    print!("{scene:<7}{nodes:>8}{ours:>10.2}{bevy:>10.1}{plain:>9.1}{limit:>9.2}");
    print!("{:>8.1}×{:>8.2}×{:>8.2}×{step:>9.2}{frame:>9.2}", ratios[0], ratios[1], ratios[2]);
    println!("{:>11.2}×", row["one_pass"].as_f64().unwrap_or(f64::NAN) / ours);
}

fn main() -> Outcome {
    let Arguments { json, level, scene, nodes, extra } = Arguments::parse();
    let levels = SimdLevel::available();
    let names: Vec<_> = levels.iter().map(SimdLevel::name).collect();
    let level = levels.iter().copied().find(|known| level.as_ref().is_none_or(|name| name == known.name()));
    let level = level.ok_or_else(|| format!("--level must be one that this CPU has: {}", names.join(", ")))?;
    let (one_core, everything) = (pool(1)?, scene.is_empty() && nodes.is_none() && extra.is_empty());
    let wanted = |&(kind, size): &(Kind, usize)| {
        (extra.is_empty() && scene.is_empty() || scene.contains(&kind)) && nodes.is_none_or(|nodes| nodes == size)
    };
    if !json {
        println!("Milliseconds for a second of play on one core, with {}; then ratios, and ns a node.", level.name());
        print!("scene     nodes  evenstep      bevy    plain    limit  vs bevy vs plain vs limit     step    frame");
        println!(" vs one pass");
    }
    let mut rows = Vec::new();
    for (kind, nodes) in TABLE.into_iter().filter(wanted) {
        let elsewhere = kind == Kind::Sparse && !cfg!(feature = "bevy-multi-threaded");
        let row =
            if elsewhere { measure_in_second_build(level) } else { one_core.install(|| measure(kind, nodes, level)) }?;
        if json { rows.push(row) } else { print_row(&row) }
    }
    if json {
        println!("{}", Value::Array(rows));
        return Ok(());
    }
    for extra in if everything { Extra::value_variants() } else { &extra } {
        println!(
            "{}",
            if *extra == Extra::Threads { extra.measure(level) } else { one_core.install(|| extra.measure(level)) }?
        );
    }
    Ok(())
}
