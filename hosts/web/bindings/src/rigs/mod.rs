//! Rigs, and the other components that a node can be given.

mod build;
mod settings;

use crate::numbers::{id, number_or_none};
use crate::{Core, Result};
use evenstep::{
    Authority, Avoid, Blend, Component, Confiner, Director, Error, FirstPerson, Follow, Framing, Group,
    ImpulseListener, LookAt, NodeId, Orbit, Rail, Remote, Scene, Shake, Zoom,
};
use settings::Settings;
use wasm_bindgen::prelude::*;

type Build<T> = fn(Option<T>, &Settings) -> evenstep::Result<T>;

impl Core {
    fn apply<T: Component>(&mut self, node: NodeId, settings: Option<Settings>, build: Build<T>) -> evenstep::Result {
        if let Some(settings) = settings {
            let component = build(self.sim.get::<T>(node).cloned(), &settings)?;
            return self.sim.attach(node, component);
        }
        self.sim.detach::<T>(node);
        if self.has_driver(node) { Ok(()) } else { self.sim.set_authority(node, Authority::Manual) }
    }

    /// Whether the node has any of the components that own its transform.
    fn has_driver(&self, node: NodeId) -> bool {
        fn has<T: Component>(scene: &Scene, node: NodeId) -> bool {
            scene.get::<T>(node).is_some()
        }
        let drivers = [
            has::<Follow>,
            has::<LookAt>,
            has::<Orbit>,
            has::<FirstPerson>,
            has::<Rail>,
            has::<Framing>,
            has::<Group>,
            has::<Confiner>,
            has::<Avoid>,
            has::<Shake>,
            has::<ImpulseListener>,
            has::<Zoom>,
            has::<Director>,
            has::<Remote>,
        ];
        drivers.iter().any(|has| has(&self.sim, node))
    }
}

#[wasm_bindgen]
impl Core {
    /// Attaches or changes a component. With no settings it detaches it.
    pub fn set(&mut self, node: f64, kind: &str, settings: Option<Settings>) -> Result {
        let node = id(node)?;
        Ok(match kind {
            "follow" => self.apply(node, settings, build::follow),
            "lookAt" => self.apply(node, settings, build::look_at),
            "orbit" => self.apply(node, settings, build::orbit),
            "firstPerson" => self.apply(node, settings, build::first_person),
            "rail" => self.apply(node, settings, build::rail),
            "framing" => self.apply(node, settings, build::framing),
            "group" => self.apply(node, settings, build::group),
            "confiner" => self.apply(node, settings, build::confiner),
            "avoid" => self.apply(node, settings, build::avoid),
            "solid" => self.apply(node, settings, build::solid),
            "shake" => self.apply(node, settings, build::shake),
            "impulseListener" => self.apply(node, settings, build::impulse_listener),
            "lens" => self.apply(node, settings, build::lens),
            "zoom" => self.apply(node, settings, build::zoom),
            "shot" => self.apply(node, settings, build::shot),
            "director" => self.apply(node, settings, build::director),
            "remote" => self.apply(node, settings, build::remote),
            "sender" => self.apply(node, settings, build::sender),
            _ => Err(Error::invalid("a component's name", "one that this build knows")),
        }?)
    }

    pub fn set_blend(&mut self, node: f64, blend: usize) -> Result {
        Ok(self.sim.set_blend(id(node)?, [Blend::Linear, Blend::Cubic, Blend::None][blend % 3])?)
    }

    pub fn impulse(&mut self, settings: &Settings) -> Result {
        Ok(build::impulse(settings).emit(&mut self.sim)?)
    }

    pub fn add_trauma(&mut self, node: f64, amount: f64) -> Result {
        Ok(self.sim.update(id(node)?, |shake: Shake| shake.add_trauma(amount))?)
    }

    pub fn look(&mut self, camera: f64, yaw: f64, pitch: f64) -> Result {
        Ok(self.sim.look(id(camera)?, yaw, pitch)?)
    }

    pub fn angles(&self, camera: f64) -> Result<Vec<f64>> {
        let camera = id(camera)?;
        Ok(match self.sim.get::<FirstPerson>(camera) {
            Some(eyes) => eyes.angles().into(),
            None => self.sim.try_get::<Orbit>(camera)?.angles().into(),
        })
    }

    pub fn live_shot(&self, director: f64) -> Result<f64> {
        Ok(number_or_none(self.sim.try_get::<Director>(id(director)?)?.live()))
    }
}
