pub use evenstep::*;
pub use glam::{DMat4, DQuat, DVec2, DVec3};
pub use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::time::Duration;

pub fn at_hz(rate: u32) -> Simulation {
    Simulation::new(Rate::hz(rate).unwrap())
}

pub fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Runs whole steps, and fails on any error in them.
#[track_caller]
pub fn run(sim: &mut Simulation, steps: u32) {
    (0..steps).for_each(|_| sim.step());
    assert_eq!(sim.draw().errors(), []);
}

pub fn mover(sim: &mut Simulation, velocity: [f64; 3]) -> NodeId {
    sim.spawn(Node::new("target").with(Motion::linear(velocity))).unwrap()
}

pub fn marker(sim: &mut Simulation, position: [f64; 3]) -> NodeId {
    sim.spawn(Node::unnamed().at(position)).unwrap()
}

pub fn position(scene: &Scene, node: NodeId) -> DVec3 {
    scene.world_transform(node).unwrap().position().into()
}

pub fn rotation(scene: &Scene, node: NodeId) -> DQuat {
    DQuat::from_array(scene.world_transform(node).unwrap().rotation())
}

pub fn forward(scene: &Scene, node: NodeId) -> DVec3 {
    rotation(scene, node) * DVec3::NEG_Z
}

pub fn drawn(frame: &Frame<'_>, node: NodeId) -> DVec3 {
    frame.pose(node).unwrap().position().into()
}

pub fn drawn_rotation(frame: &Frame<'_>, node: NodeId) -> DQuat {
    DQuat::from_array(frame.pose(node).unwrap().rotation())
}

/// Unlike `acos` of a dot product, it is accurate near zero.
pub fn angle(a: DQuat, b: DQuat) -> f64 {
    let turn = a * b.conjugate();
    2.0 * libm::atan2(turn.xyz().length(), turn.w.abs())
}

pub fn on_orbit(yaw: f64, pitch: f64, distance: f64) -> DVec3 {
    distance * DVec3::new(libm::cos(pitch) * libm::sin(yaw), libm::sin(pitch), libm::cos(pitch) * libm::cos(yaw))
}

pub fn widen(columns: [[f32; 4]; 4]) -> DMat4 {
    DMat4::from_cols_array_2d(&columns.map(|column| column.map(f64::from)))
}

/// Where a point is on a 16:9 screen, from −1 to 1 each way.
#[track_caller]
pub fn on_screen(frame: &Frame<'_>, camera: NodeId, point: DVec3) -> DVec2 {
    let projection = frame.lens(camera).unwrap_or_default().projection(16.0 / 9.0, DepthRange::ZeroToOne).unwrap();
    let clip = widen(projection) * widen(frame.view(camera).unwrap().to_columns()) * point.extend(1.0);
    assert!(clip.w > 0.0, "{point} is behind the camera");
    clip.truncate().truncate() / clip.w
}

pub fn random_vector(random: &mut Random, reach: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.between(-reach..reach)))
}

#[track_caller]
pub fn assert_near(got: impl Into<DVec3>, wanted: impl Into<DVec3>, tolerance: f64) {
    let (got, wanted) = (got.into(), wanted.into());
    assert!(got.distance(wanted) <= tolerance, "got {got}, wanted {wanted}");
}

#[track_caller]
pub fn assert_close(got: f64, wanted: f64, tolerance: f64) {
    assert!((got - wanted).abs() <= tolerance, "got {got}, wanted {wanted}");
}

/// A user's own stage, with state in the world's frame: it trails a point 3 m from its target.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Leash {
    target: Target,
    arm: [f64; 3],
    at: Option<[f64; 3]>,
}

impl Leash {
    pub fn new(target: NodeId) -> Self {
        Self { target: target.into(), arm: [0.0, 0.0, 3.0], at: None }
    }
}

impl Stage for Leash {
    const NAME: &'static str = "leash";
    const PHASES: &'static [Phase] = &[Phase::Place];

    fn apply(&mut self, rig: &mut Rig<'_>) {
        let goal = DVec3::from(rig.pose_of(self.target).unwrap().position()) + DVec3::from(self.arm);
        let at = self.at.map_or(goal, |at| goal.lerp(at.into(), libm::exp(-4.0 * rig.dt()))).to_array();
        self.at = Some(at);
        rig.set_position(at);
    }

    fn target(&self) -> Option<Target> {
        Some(self.target)
    }

    fn reset(&mut self) {
        self.at = None;
    }

    fn warp(&mut self, jump: &Jump) {
        (self.arm, self.at) = (jump.world().vector(self.arm), self.at.map(|at| jump.world().point(at)));
    }
}
