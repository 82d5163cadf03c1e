//! The server: it owns the game, and tests each shot against the past that its player saw.

use crate::Outcome;
use crate::game::{self, Controls, FRAME, Shot, Unconfirmed, Update};
use evenstep::{Motion, Node, NodeId, Priority, Rate, Ray, Simulation, Transform};
use glam::DVec3;
use renet::{ConnectionConfig, DefaultChannel, RenetServer};
use renet_netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};
use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

/// Every so many steps a gust pushes both players, which no client can predict.
const GUST_EVERY: u64 = 250;

/// One player's controls that have come and not been used.
#[derive(Default)]
struct Queue {
    waiting: BTreeMap<u64, Controls>,
    used: u64,
}

impl Queue {
    /// A few steps' worth are let pile up first, so that jitter and loss do not empty it.
    const CUSHION: usize = 5;

    fn next(&mut self) -> Option<Controls> {
        if self.used == 0 && self.waiting.len() < Self::CUSHION {
            return None;
        }
        let (step, controls) = self.waiting.pop_first()?;
        self.used = step;
        Some(controls)
    }
}

/// How far from the target's centre a shot passed, in metres.
pub struct Judged {
    pub off_in_history: f64,
    pub off_at_present: f64,
}

pub struct Server {
    sim: Simulation<[Option<Controls>; 2]>,
    target: NodeId,
    players: [NodeId; 2],
    queues: [Queue; 2],
    renet: RenetServer,
    transport: NetcodeServerTransport,
    pub shots: Vec<Judged>,
    pub gusts: u32,
}

fn distance_from(ray: &Ray, point: [f64; 3]) -> f64 {
    (DVec3::from(point) - DVec3::from(ray.origin())).cross(ray.direction().into()).length()
}

impl Server {
    pub fn new(socket: UdpSocket, public_addresses: Vec<SocketAddr>) -> Outcome<Self> {
        let mut sim = Simulation::<[Option<Controls>; 2]>::with_input(Rate::hz(game::STEPS_A_SECOND)?, 0);
        // The target goes round the players at 10 m/s.
        let hub = sim.spawn(Node::new("hub").with(Motion::spin([0.0, 10.0 / 60.0, 0.0])))?;
        let target = sim.spawn(Node::new("target").under(hub).at([60.0, 2.0, 0.0]))?;
        let players = [sim.spawn(Node::new("player 0"))?, sim.spawn(Node::new("player 1"))?];
        sim.on_step(Priority::COMMANDS, move |step| {
            for (player, controls) in players.into_iter().zip(*step.input()) {
                let dt = step.dt();
                controls.map_or(Ok(()), |controls| game::walk(step, player, controls, dt))?;
                if let Some(pose) = step.transform(player).filter(|_| step.number() % GUST_EVERY == 0) {
                    step.set_position(player, pose.point([0.3, 0.0, 0.0]))?;
                }
            }
            Ok(())
        });
        sim.history_mut().set_length(2.0)?;
        sim.history_mut().track(target);

        let config = ServerConfig {
            current_time: Duration::ZERO,
            max_clients: 2,
            protocol_id: game::PROTOCOL,
            public_addresses,
            authentication: ServerAuthentication::Unsecure,
        };
        let (renet, transport) =
            (RenetServer::new(ConnectionConfig::default()), NetcodeServerTransport::new(config, socket)?);
        Ok(Self { sim, target, players, queues: Default::default(), renet, transport, shots: Vec::new(), gusts: 0 })
    }

    pub fn frame(&mut self) -> Outcome {
        self.renet.update(FRAME);
        self.transport.update(FRAME, &mut self.renet)?;
        (0..2).try_for_each(|player| self.receive(player))?;
        self.sim.begin_frame(FRAME);
        while self.sim.take_due_step() {
            *self.sim.input_mut() = self.queues.each_mut().map(Queue::next);
            self.sim.step();
            self.gusts += u32::from(self.sim.steps().is_multiple_of(GUST_EVERY));
            if self.sim.steps().is_multiple_of(2) {
                self.renet.broadcast_message(DefaultChannel::Unreliable, postcard::to_allocvec(&self.update()?)?);
            }
        }
        self.transport.send_packets(&mut self.renet);
        Ok(())
    }

    fn pose(&self, node: NodeId) -> Outcome<Transform> {
        Ok(self.sim.world_transform(node).ok_or("a node has gone")?)
    }

    fn update(&self) -> Outcome<Update> {
        Ok(Update {
            time: self.sim.time(),
            target: self.pose(self.target)?,
            players: [self.pose(self.players[0])?, self.pose(self.players[1])?],
            confirmed: self.queues.each_ref().map(|queue| queue.used),
        })
    }

    fn receive(&mut self, player: usize) -> Outcome {
        while let Some(message) = self.renet.receive_message(player as u64, DefaultChannel::Unreliable) {
            let Queue { waiting, used } = &mut self.queues[player];
            waiting.extend(postcard::from_bytes::<Unconfirmed>(&message)?.into_iter().filter(|(step, _)| step > used));
        }
        while let Some(message) = self.renet.receive_message(player as u64, DefaultChannel::ReliableOrdered) {
            let Shot { ray, time } = postcard::from_bytes(&message)?;
            // A shot from outside the history is a miss.
            let then = self.sim.history().pose(self.target, time);
            self.shots.push(Judged {
                off_in_history: then.map_or(f64::INFINITY, |pose| distance_from(&ray, pose.position())),
                off_at_present: distance_from(&ray, self.pose(self.target)?.position()),
            });
        }
        Ok(())
    }
}
