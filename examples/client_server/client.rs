//! A client: it predicts its own player, and plays the rival and the target by the server's clock.

use crate::Outcome;
use crate::game::{self, Controls, FRAME, Shot, Unconfirmed, Update};
use evenstep::{Error, Node, NodeId, Prediction, Priority, Rate, Ray, Remote, Sender, Simulation, Transform};
use glam::DVec3;
use renet::{ConnectionConfig, DefaultChannel, RenetClient};
use renet_netcode::{ClientAuthentication, NetcodeClientTransport};
use serde::{Deserialize, Serialize};
use std::net::SocketAddr;
use std::time::Duration;

/// What the player has seen.
#[derive(Default, Serialize, Deserialize)]
pub struct Experience {
    pub inputs_timed: u32,
    pub most_steps_to_show: u64,
    pub most_seconds_to_show: f64,
    pub rival_frames: u32,
    pub held_frames: u32,
    pub confirmations: u32,
    pub rollbacks: u32,
}

/// A press of the crouch key that is not on the screen yet.
struct Press {
    step: u64,
    frame: u32,
    height: f64,
}

pub struct Client {
    number: usize,
    sim: Simulation<Controls>,
    prediction: Prediction<Controls, Transform>,
    player: NodeId,
    server: NodeId,
    rival: NodeId,
    target: NodeId,
    renet: RenetClient,
    transport: NetcodeClientTransport,
    frames: u32,
    press: Option<Press>,
    last_rival: DVec3,
    pub experience: Experience,
}

impl Client {
    /// Measuring starts after this many frames, when both players have joined.
    const WARM_UP: u32 = 480;

    pub fn connect(number: usize, server_addr: SocketAddr) -> Outcome<Self> {
        let mut sim = Simulation::<Controls>::with_input(Rate::hz(game::STEPS_A_SECOND)?, 0);
        // What comes from the server is local, so that a rollback of the player leaves it alone.
        sim.reserve_local(3)?;
        let server = sim.spawn(Node::new("server").local().with(Sender::new()))?;
        let rival = sim.spawn(Node::new("rival").local().with(Remote::of(server)))?;
        // A target that held through lost packets would not be where the server had it at the time on the screen.
        let target = sim.spawn(Node::new("target").local().with(Remote::of(server).guess_for(0.2)))?;
        let player = sim.spawn(Node::new("player"))?;
        sim.on_step(Priority::COMMANDS, move |step| {
            let (controls, dt) = (*step.input(), step.dt());
            game::walk(step, player, controls, dt)
        });
        let prediction = Prediction::new(
            move |scene| scene.transform(player).ok_or(Error::StaleNode(player)),
            move |scene, pose| scene.correct(player, pose.position(), pose.rotation()),
        );

        let (protocol_id, client_id) = (game::PROTOCOL, number as u64);
        let authentication = ClientAuthentication::Unsecure { protocol_id, client_id, server_addr, user_data: None };
        Ok(Self {
            number,
            sim,
            prediction,
            player,
            server,
            rival,
            target,
            renet: RenetClient::new(ConnectionConfig::default()),
            transport: NetcodeClientTransport::new(Duration::ZERO, authentication, game::bind()?)?,
            frames: 0,
            press: None,
            last_rival: DVec3::ZERO,
            experience: Experience::default(),
        })
    }

    pub fn frame(&mut self) -> Outcome {
        self.frames += 1;
        self.renet.update(FRAME);
        self.transport.update(FRAME, &mut self.renet)?;
        if self.renet.is_connected() {
            self.receive()?;
            self.use_controls();
            self.sim.begin_frame(FRAME);
            while self.sim.take_due_step() {
                self.prediction.step(&mut self.sim)?;
                let unconfirmed: Unconfirmed =
                    self.prediction.unconfirmed().map(|(step, &input)| (step, input)).collect();
                self.renet.send_message(DefaultChannel::Unreliable, postcard::to_allocvec(&unconfirmed)?);
            }
            self.sim.draw().errors().first().cloned().map_or(Ok(()), Err)?;
            if self.frames > Self::WARM_UP {
                self.shoot()?;
            }
            self.measure()?;
        }
        Ok(self.transport.send_packets(&mut self.renet)?)
    }

    fn receive(&mut self) -> Outcome {
        while let Some(message) = self.renet.receive_message(DefaultChannel::Unreliable) {
            let (Update { time, target, players, confirmed }, own) = (postcard::from_bytes(&message)?, self.number);
            Remote::receive(&mut self.sim, self.target, time, target, 0)?;
            Remote::receive(&mut self.sim, self.rival, time, players[1 - own], 0)?;
            let rolled_back = self.prediction.confirm(&mut self.sim, confirmed[own], &players[own])?;
            self.experience.confirmations += 1;
            self.experience.rollbacks += u32::from(rolled_back);
        }
        Ok(())
    }

    /// Stands in for a player, who runs in circles and crouches now and then.
    fn use_controls(&mut self) {
        self.sim.input_mut().heading = f64::from(self.frames) / [200.0, -300.0][self.number];
        if self.frames > Self::WARM_UP && self.frames.is_multiple_of(251) {
            self.sim.input_mut().is_crouching ^= true;
            let height = self.sim.frame().pose(self.player).map_or(0.0, |pose| pose.position()[1]);
            self.press = Some(Press { step: self.sim.steps(), frame: self.frames, height });
        }
    }

    fn drawn(&self, node: NodeId) -> Outcome<DVec3> {
        Ok(self.sim.frame().pose(node).ok_or("a node is not drawn")?.position().into())
    }

    /// Now and then, fires at the centre of the target as it is drawn.
    fn shoot(&mut self) -> Outcome {
        if let Some(time) = self.sim.frame().sender_time(self.server).filter(|_| self.frames.is_multiple_of(61)) {
            let (eye, centre) = (self.drawn(self.player)?, self.drawn(self.target)?);
            let shot = Shot { ray: Ray::new(eye.to_array(), (centre - eye).to_array())?, time };
            self.renet.send_message(DefaultChannel::ReliableOrdered, postcard::to_allocvec(&shot)?);
        }
        Ok(())
    }

    fn measure(&mut self) -> Outcome {
        let (rival, height, seen) = (self.drawn(self.rival)?, self.drawn(self.player)?.y, &mut self.experience);
        if self.frames > Self::WARM_UP {
            seen.rival_frames += 1;
            seen.held_frames += u32::from(rival.distance(self.last_rival) < 1e-9);
        }
        self.last_rival = rival;
        if let Some(press) = self.press.take_if(|press| (height - press.height).abs() > 1e-9) {
            let seconds = (FRAME * (self.frames - press.frame)).as_secs_f64();
            seen.inputs_timed += 1;
            seen.most_steps_to_show = seen.most_steps_to_show.max(self.sim.steps() - press.step);
            seen.most_seconds_to_show = seen.most_seconds_to_show.max(seconds);
        }
        Ok(())
    }
}
