//! Render threads, recordings and replaced buffers all get the same picture.

use crate::*;

#[test]
fn motion_vectors_outlast_a_new_scene() {
    let mut sim = Simulation::new(Rate::hz(50).unwrap());
    sim.poses_mut().set_motion_vectors(true);
    let empty = sim.snapshot();
    sim.spawn(Node::unnamed()).unwrap();
    sim.advance(Duration::from_millis(20));
    sim.roll_back(&empty).unwrap();
    *sim = Scene::new();
    assert_eq!(sim.advance(Duration::ZERO).nodes().count(), 0);
}

#[test]
fn a_cut_is_reported_once_on_a_render_thread() {
    let mut sim = at_50_hz();
    let kart = sim.spawn(Node::new("kart").with(Motion::linear([1.0, 0.0, 0.0]))).unwrap();
    let mut render = sim.poses().clone();
    sim.step();
    sim.teleport(kart, [100.0, 0.0, 0.0]).unwrap();
    let mut reported = 0;
    for _ in 0..10 {
        sim.step();
        render.clone_from(sim.poses()); // the guide's recipe
        reported += u32::from(render.draw_captured(0.5).is_cut(kart));
    }
    assert_eq!(reported, 1);
}

#[derive(Clone, Default)]
struct Bytes(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Bytes {
    fn write(&mut self, more: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(more)
    }
    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn crowd() -> (Simulation, NodeId) {
    let (mut sim, mut random) = (at_50_hz(), Random::new(1));
    let ids: Vec<_> =
        (0..1000).map(|_| sim.spawn(Node::unnamed().at([(); 3].map(|()| random.unit()))).unwrap()).collect();
    (sim, ids[0])
}

fn recorded(between: impl Fn(&mut Simulation, NodeId, f64)) -> Vec<u8> {
    let ((mut sim, node), bytes) = (crowd(), Bytes::default());
    sim.record(Recorder::new(bytes.clone()).light().keyframe_every(0)).unwrap();
    for step in 1..=50 {
        between(&mut sim, node, f64::from(step));
        sim.step();
    }
    sim.finish_recording().unwrap();
    bytes.0.lock().unwrap().clone()
}

#[test]
fn a_draw_only_change_does_not_put_the_whole_state_in_a_recording() {
    let plain = recorded(|sim, node, x| sim.teleport(node, [x, 0.0, 0.0]).unwrap()).len();
    let tinted = recorded(|sim, node, x| {
        sim.teleport(node, [x, 0.0, 0.0]).unwrap();
        sim.set_channel(node, Channel::scalar("tint"), x).unwrap();
    });
    assert!(tinted.len() < 2 * plain, "{} bytes against {plain}", tinted.len());
}

#[test]
fn playing_a_recording_shows_no_cut_that_the_run_did_not_have() {
    let bytes = recorded(|sim, node, x| sim.set_position(node, [x, 0.0, 0.0]).unwrap());
    let (mut recording, (mut sim, node)) = (Recording::open(&bytes[..]).unwrap(), crowd());
    sim.begin_frame(Duration::from_millis(10));
    (0..5).for_each(|_| assert!(recording.play_step(&mut sim).unwrap()));
    let frame = sim.draw();
    assert_eq!((frame.cuts().len(), frame.pose(node).unwrap().position()[0]), (0, 4.5));
}

#[test]
fn a_simulation_keeps_its_drawing_settings_if_its_buffer_is_replaced() {
    let mut sim = at_50_hz();
    sim.set_interpolation(false);
    let _minimap = PoseBuffer::new(&mut sim);
    let errors = sim.advance(Duration::from_millis(30)).errors().len();
    assert!(errors > 0 || !sim.poses().is_interpolating());
}

#[test]
fn a_step_that_is_begun_and_ended_is_the_step_that_a_closure_makes() -> Result {
    let hash = |by_halves: bool, x: f64| -> Result<StateHash> {
        let mut sim = new_sim::<()>();
        let kart = sim.spawn(Node::new("kart"))?;
        sim.spawn(Node::new("camera").with(Follow::behind(kart, 5.0).spring(2.0)))?;
        if by_halves {
            sim.begin_step()?;
            assert!(sim.begin_step().is_err());
            sim.current_step().unwrap().set_position(kart, [x, 0.0, 0.0])?;
            sim.end_step()?;
            assert!(sim.end_step().is_err() && sim.current_step().is_none());
        } else {
            sim.step_with(|step| step.set_position(kart, [x, 0.0, 0.0]));
        }
        sim.hash()
    };
    assert_eq!(hash(true, 1.0)?, hash(false, 1.0)?);
    assert_ne!(hash(true, 2.0)?, hash(false, 1.0)?);
    Ok(())
}

#[test]
fn nodes_at_rest_are_not_among_the_changed_ones() -> Result {
    let mut sim = new_sim::<()>();
    let kart = sim.spawn(Node::new("kart").with(Motion::linear([1.0, 0.0, 0.0])))?;
    let rocks: Vec<_> = (0..100).map(|_| sim.spawn(Node::unnamed())).collect::<Result<_>>()?;
    assert_eq!(sim.draw().changed_nodes().count(), 101);
    wait(&mut sim, 200);
    let changed: Vec<_> = sim.advance(FRAME).changed_nodes().collect();
    assert!(changed.contains(&kart) && !changed.contains(&rocks[50]), "{changed:?}");
    Ok(())
}
