use crate::*;
use evenstep_rapier::Vehicle;
use evenstep_scenario::Racer;
use std::time::Duration;

#[test]
fn from_every_pad_the_kart_goes_round_flies_respawns_once_and_shakes_the_camera_on_landing() {
    let mut starts = Vec::new();
    for seed in 0..5 {
        let (mut sim, mut script) = Scenario::open("lap").unwrap().with_seed(seed).build().unwrap();
        let (kart, camera) = (id(&sim, "kart"), id(&sim, "camera"));
        let gates = ["gate-1", "gate-2", "gate-3", "gate-4", "finish"].map(|name| position(&sim, name));
        assert!(!starts.contains(&position(&sim, "kart")));
        starts.push(position(&sim, "kart"));
        let (mut passed, mut cuts, mut flew, mut landing_shake) = (Vec::new(), 0, false, None);
        for _ in 0..1100 {
            script.before_step(&mut sim).unwrap();
            cuts += usize::from(sim.advance(Duration::from_millis(20)).is_cut(kart));
            passed.extend(gates.iter().position(|&gate| distance(gate, position(&sim, "kart")) < 8.0));
            let airborne = sim.get::<Vehicle>(kart).unwrap().wheels_on_ground() == 0;
            let high = sim.children(kart).all(|wheel| sim.world_transform(wheel).unwrap().position()[1] > 1.0);
            let shake = distance(sim.shaken_world_transform(camera).unwrap().position(), position(&sim, "camera"));
            if airborne && high && !flew {
                assert_eq!(shake, 0.0);
                flew = true;
            } else if flew && !airborne && shake > 0.005 {
                landing_shake.get_or_insert(passed.last().copied());
            }
        }
        passed.dedup();
        // It starts at the finish, and respawns at the third gate.
        assert_eq!(passed, [4, 0, 1, 2, 3, 4], "seed {seed}");
        assert_eq!((cuts, flew), (1, true), "seed {seed}");
        assert!(matches!(landing_shake, Some(Some(4 | 0))), "seed {seed}");
        let racer = sim.get::<Racer>(kart).unwrap();
        assert_eq!((racer.checkpoints(), racer.respawns()), (5, 1), "seed {seed}");
    }
}

#[test]
fn every_input_channel_matters_to_the_karts_last_pose() {
    let last = |zeroed: usize| {
        let (mut sim, mut script) = Scenario::open("lap").unwrap().build().unwrap();
        for _ in 0..1100 {
            script.before_step(&mut sim).unwrap();
            let Controls { throttle, steer, pitch, .. } = sim.input_mut();
            [throttle, steer, pitch].into_iter().skip(zeroed).take(1).for_each(|channel| *channel = 0.0);
            sim.step();
        }
        position(&sim, "kart")
    };
    let whole = last(3);
    (0..3).for_each(|zeroed| assert!(distance(last(zeroed), whole) > 0.01, "channel {zeroed}"));
}
