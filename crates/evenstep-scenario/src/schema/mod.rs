//! The scenario file, as serde reads it. An unknown key is an error.

mod cameras;
mod values;

pub(crate) use cameras::*;
pub(crate) use values::{Numbers, TargetKey};

use evenstep::{Authority, Blend, Ease};
use serde::Deserialize;
use toml::Spanned;

pub(crate) type Vector = Numbers<3>;
pub(crate) type Rotation = Numbers<4>;

/// Declares tables whose keys are all visible to the crate.
macro_rules! tables {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $kind:ty),* $(,)? })+) => {$(
        #[derive(Clone, Debug, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $name { $($(#[$meta])* pub $field: $kind),* }
    )+};
}
use tables;

tables! {
    Document {
        seconds: Option<Spanned<f64>>,
        seed: Option<u64>,
        input: Option<Spanned<String>>,
        clock: Option<ClockTable>,
        physics: Option<Spanned<PhysicsTable>>,
        #[serde(default)] node: Vec<Spanned<NodeTable>>,
        #[serde(default)] event: Vec<Spanned<EventTable>>,
        #[serde(default)] control: Vec<Spanned<ControlTable>>,
    }

    ClockTable { rate: Option<Spanned<f64>>, max_steps: Option<Spanned<u32>> }

    PhysicsTable { gravity: Vector }

    NodeTable {
        name: String,
        parent: Option<String>,
        position: Option<Vector>,
        rotation: Option<Rotation>,
        scale: Option<Vector>,
        authority: Option<Authority>,
        enabled: Option<bool>,
        interpolate: Option<bool>,
        blend: Option<Blend>,
        spawn: Option<u64>,
        #[serde(default)] launched: bool,
        #[serde(default)] local: bool,
        #[serde(default)] free: bool,
        channel: Option<f64>,
        motion: Option<Box<MotionTable>>,
        trajectory: Option<Box<TrajectoryTable>>,
        path: Option<Box<PathTable>>,
        body: Option<Box<BodyTable>>,
        vehicle: Option<Box<VehicleTable>>,
        wheel: Option<Box<WheelTable>>,
        orbit: Option<Box<OrbitTable>>,
        follow: Option<Box<FollowTable>>,
        look_at: Option<Box<LookAtTable>>,
        shake: Option<Box<ShakeTable>>,
        first_person: Option<Box<FirstPersonTable>>,
        rail: Option<Box<RailTable>>,
        framing: Option<Box<FramingTable>>,
        group: Option<Box<GroupTable>>,
        confiner: Option<Box<ConfinerTable>>,
        avoid: Option<Box<AvoidTable>>,
        solid: Option<Box<SolidTable>>,
        lens: Option<Box<LensTable>>,
        zoom: Option<Box<ZoomTable>>,
        listener: Option<Box<ListenerTable>>,
        shot: Option<Box<ShotTable>>,
        director: Option<Box<DirectorTable>>,
    }

    MotionTable {
        #[serde(default)] velocity: Vector,
        #[serde(default)] acceleration: Vector,
        #[serde(default)] angular_velocity: Vector,
    }

    TrajectoryTable { file: String }

    PathTable { points: Vec<Vector>, #[serde(default)] looped: bool, speed: f64, #[serde(default)] facing: bool }

    BodyTable {
        #[serde(default)] kind: BodyKind,
        half_extents: Option<Vector>,
        radius: Option<f64>,
        mass: Option<f64>,
        friction: Option<f64>,
        restitution: Option<f64>,
        drag: Option<f64>,
        layers: Option<u32>,
        #[serde(default)] velocity: Vector,
        #[serde(default)] angular_velocity: Vector,
    }

    VehicleTable {
        engine_force: f64,
        max_steer: f64,
        #[serde(default)] pitch_torque: f64,
        #[serde(default)] pads: Vec<Vector>,
        #[serde(default)] checkpoints: Vec<String>,
        checkpoint_radius: Option<f64>,
        respawn_below: Option<f64>,
        shakes: Option<String>,
    }

    WheelTable { radius: f64, #[serde(default)] steered: bool, #[serde(default)] driven: bool }

    EventTable {
        step: u64,
        node: Option<String>,
        nodes: Option<Vec<String>>,
        teleport: Option<PoseTable>,
        correct: Option<PoseTable>,
        warp: Option<WarpTable>,
        warp_scene: Option<WarpTable>,
        set: Option<SetTable>,
        parent: Option<String>,
        velocity: Option<Vector>,
        move_to: Option<MoveToTable>,
        rotate_to: Option<RotateToTable>,
        orbit: Option<TurnTable>,
        trauma: Option<f64>,
        authority: Option<Authority>,
        enabled: Option<bool>,
        despawn: Option<bool>,
        #[serde(default)] linger: bool,
        priority: Option<i32>,
        rate: Option<f64>,
        channel: Option<f64>,
        zoom: Option<f64>,
        join: Option<MemberTable>,
        leave: Option<String>,
        impulse: Option<ImpulseTable>,
        arm: Option<ArmTable>,
        lock_on: Option<LockTable>,
        room: Option<RoomTable>,
        hit_stop: Option<f64>,
        slow_motion: Option<SlowMotionTable>,
    }

    SlowMotionTable { scale: f64, seconds: f64 }

    PoseTable { position: Option<Vector>, rotation: Option<Rotation> }

    WarpTable { #[serde(default)] translation: Vector, rotation: Option<Rotation> }

    SetTable { position: Option<Vector>, rotation: Option<Rotation>, scale: Option<Vector> }

    MoveToTable { position: Vector, seconds: f64, #[serde(default)] ease: Ease }

    RotateToTable { rotation: Rotation, seconds: f64, #[serde(default)] ease: Ease }

    TurnTable { #[serde(default)] yaw: f64, #[serde(default)] pitch: f64, #[serde(default)] dolly: f64 }

    ControlTable {
        at: f64,
        paused: Option<bool>,
        time_scale: Option<f64>,
        shake_scale: Option<f64>,
        node: Option<String>,
        look: Option<LookTable>,
        teleport: Option<PoseTable>,
        #[serde(rename = "override")] over: Option<OverrideTable>,
    }

    LookTable { #[serde(default)] yaw: f64, #[serde(default)] pitch: f64 }

    OverrideTable { #[serde(default)] offset: Vector, x: Option<f64>, y: Option<f64>, z: Option<f64> }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BodyKind {
    #[default]
    Dynamic,
    Fixed,
    Kinematic,
}

impl NodeTable {
    /// The names of its rigs' targets.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        let targets = [
            self.orbit.as_ref().and_then(|rig| rig.target.as_ref()),
            self.orbit.as_ref().and_then(|rig| rig.lock_on.as_ref()?.target.as_ref()),
            self.follow.as_ref().and_then(|rig| rig.target.as_ref()),
            self.look_at.as_ref().and_then(|rig| rig.target.as_ref()),
            self.rail.as_ref().and_then(|rig| rig.target.as_ref()),
            self.framing.as_ref().and_then(|rig| rig.target.as_ref()),
        ];
        targets.into_iter().flatten().filter_map(TargetKey::name)
    }

    /// The names that its tables refer to.
    pub fn references(&self) -> impl Iterator<Item = &str> {
        let members = self.group.iter().flat_map(|group| &group.members).map(|member| &member.node);
        let pairs =
            self.director.iter().flat_map(|director| &director.pairs).flat_map(|pair| pair.from.iter().chain(&pair.to));
        let course = self.vehicle.iter().flat_map(|vehicle| vehicle.checkpoints.iter().chain(&vehicle.shakes));
        self.targets().chain(members.chain(pairs).chain(course).map(String::as_str))
    }
}

impl EventTable {
    /// The keys of its actions, of which there must be one.
    pub fn actions(&self) -> Vec<&'static str> {
        macro_rules! given {
            ($($key:ident),+) => { [$(self.$key.as_ref().map(|_| stringify!($key))),+] };
        }
        let actions = given!(
            teleport,
            correct,
            warp,
            warp_scene,
            set,
            parent,
            velocity,
            move_to,
            rotate_to,
            orbit,
            trauma,
            authority,
            enabled,
            despawn,
            priority,
            rate,
            channel,
            zoom,
            join,
            leave,
            impulse,
            arm,
            lock_on,
            room,
            hit_stop,
            slow_motion
        );
        actions.into_iter().flatten().collect()
    }

    /// The nodes that it acts on.
    pub fn subjects(&self) -> impl Iterator<Item = &String> {
        self.node.iter().chain(self.nodes.iter().flatten())
    }

    /// Every name in it.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let others = self.parent.iter().filter(|parent| !parent.is_empty()).chain(&self.leave);
        let locked = self.lock_on.iter().filter_map(|lock| match &lock.target {
            Some(TargetKey::Name(name)) => Some(name),
            _ => None,
        });
        self.subjects().chain(others).chain(locked).chain(self.join.iter().map(|member| &member.node))
    }
}
