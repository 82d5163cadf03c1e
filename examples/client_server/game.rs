//! What the server and the clients agree on: the rules, and the messages.

use evenstep::{Error, NodeId, Ray, Result, Scene, Transform};
use serde::{Deserialize, Serialize};
use std::net::{Ipv4Addr, UdpSocket};
use std::time::Duration;

pub const STEPS_A_SECOND: u32 = 50;
/// Every process draws 240 frames a second.
pub const FRAME: Duration = Duration::from_nanos(4_166_667);
pub const SECONDS: f64 = 60.0;
pub const TARGET_RADIUS: f64 = 0.5;
pub const PROTOCOL: u64 = 1;

evenstep::input! {
    #[derive(Copy)]
    pub struct Controls {
        pub heading: f64,
        pub is_crouching: bool,
    }
}

/// Moves a player by one step's controls. Both sides run it, and get the same bits.
pub fn walk(scene: &mut Scene, player: NodeId, controls: Controls, dt: f64) -> Result {
    let pose = scene.transform(player).ok_or(Error::StaleNode(player))?;
    let [x, _, z] = Transform::at(pose.position()).turned([0.0, controls.heading, 0.0]).point([0.0, 0.0, -5.0 * dt]);
    scene.set_position(player, [x, if controls.is_crouching { 1.0 } else { 1.7 }, z])
}

/// From a client, in each step, unreliably: the controls of every step that the server has not confirmed.
pub type Unconfirmed = Vec<(u64, Controls)>;

/// From a client, reliably.
#[derive(Serialize, Deserialize)]
pub struct Shot {
    pub ray: Ray,
    /// The server's time that was on the screen.
    pub time: f64,
}

/// From the server, 25 times a second, unreliably.
#[derive(Serialize, Deserialize)]
pub struct Update {
    pub time: f64,
    pub target: Transform,
    pub players: [Transform; 2],
    /// For each player, the last of their steps whose controls have been used.
    pub confirmed: [u64; 2],
}

pub fn bind() -> std::io::Result<UdpSocket> {
    UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))
}
