//! The tables of rigs and cameras.

use super::{Numbers, TargetKey, Vector, tables};
use evenstep::{Axes, Ease};

tables! {
    SpringTable { frequency: super::values::Frequency, damping_ratio: Option<f64>, #[serde(default)] axes: Axes }

    OrbitTable {
        target: Option<TargetKey>,
        #[serde(default)] yaw: f64,
        #[serde(default)] pitch: f64,
        distance: Option<f64>,
        min_pitch: Option<f64>,
        max_pitch: Option<f64>,
        min_distance: Option<f64>,
        max_distance: Option<f64>,
        #[serde(default)] offset: Vector,
        shoulder: Option<Vector>,
        #[serde(default)] facing: bool,
        #[serde(default)] frame: Frame,
        spring: Option<SpringTable>,
        recentre: Option<RecentreTable>,
        arm_spring: Option<SpringTable>,
        lock_on: Option<LockTable>,
    }

    LockTable { target: Option<TargetKey>, spring: SpringTable }

    ArmTable { distance: Option<f64>, shoulder: Option<Vector> }

    RoomTable { min: Option<Vector>, max: Option<Vector>, polygon: Option<Vec<Numbers<2>>>, seconds: f64 }

    RecentreTable { wait: f64, seconds: f64 }

    FollowTable {
        target: Option<TargetKey>,
        #[serde(default)] offset: Vector,
        #[serde(default)] frame: Axes,
        spring: Option<SpringTable>,
    }

    LookAtTable {
        target: Option<TargetKey>,
        #[serde(default)] offset: Vector,
        up: Option<Vector>,
        #[serde(default)] frame: Frame,
        max_angular_speed: Option<f64>,
        spring: Option<SpringTable>,
    }

    ShakeTable {
        #[serde(default)] amplitude: Vector,
        #[serde(default)] rotation_amplitude: Vector,
        frequency: Option<f64>,
        trauma: Option<f64>,
        #[serde(default)] decay: f64,
        #[serde(default)] seed: u64,
    }

    FirstPersonTable {
        #[serde(default)] yaw: f64,
        #[serde(default)] pitch: f64,
        min_pitch: Option<f64>,
        max_pitch: Option<f64>,
        #[serde(default)] in_parent_axes: bool,
    }

    RailTable {
        points: Vec<Vector>,
        #[serde(default)] looped: bool,
        speed: Option<f64>,
        target: Option<TargetKey>,
        damping: Option<f64>,
    }

    FramingTable {
        target: Option<TargetKey>,
        distance: Option<f64>,
        screen_position: Option<Numbers<2>>,
        dead_zone: Option<Numbers<2>>,
        soft_zone: Option<Numbers<2>>,
        damping: Option<f64>,
        look_ahead: Option<f64>,
        aspect: Option<f64>,
    }

    GroupTable {
        members: Vec<MemberTable>,
        #[serde(default)] by: Fit,
        min: Option<f64>,
        max: Option<f64>,
        fill: Option<f64>,
        damping: Option<f64>,
        fade: Option<f64>,
        aspect: Option<f64>,
    }

    MemberTable { node: String, weight: Option<f64>, #[serde(default)] radius: f64 }

    ConfinerTable { min: Option<Vector>, max: Option<Vector>, polygon: Option<Vec<Numbers<2>>>, aspect: Option<f64> }

    AvoidTable {
        radius: Option<f64>,
        margin: Option<f64>,
        ease_out: Option<f64>,
        ignore_briefer_than: Option<f64>,
        mask: Option<u32>,
    }

    SolidTable { half_extents: Vector, layers: Option<u32> }

    LensTable { fov: Option<f64>, height: Option<f64>, near: Option<f64>, far: Option<f64> }

    ZoomTable { size: f64, spring: SpringTable }

    ListenerTable { gain: Option<f64> }

    ImpulseTable {
        #[serde(default)] position: Vector,
        strength: f64,
        direction: Option<Vector>,
        radius: Option<f64>,
        attack: Option<f64>,
        decay: Option<f64>,
        frequency: Option<f64>,
    }

    ShotTable { #[serde(default)] priority: i32, fov: Option<f64>, screen: Option<u32>, #[serde(default)] takes_over: bool }

    DirectorTable {
        blend: Option<f64>,
        #[serde(default)] ease: Ease,
        #[serde(default)] around: bool,
        #[serde(default)] screen: u32,
        #[serde(default)] pairs: Vec<PairTable>,
    }

    PairTable {
        from: Option<String>,
        to: Option<String>,
        blend: f64,
        #[serde(default)] ease: Ease,
        #[serde(default)] around: bool,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Frame {
    #[default]
    World,
    Target,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fit {
    #[default]
    Distance,
    Zoom,
}
