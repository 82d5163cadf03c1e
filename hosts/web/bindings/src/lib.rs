//! The wasm module under the npm package. Only the package's own TypeScript calls it.
//!
//! JavaScript runs the loop, and begins and ends each step, so no code of the user's runs within a call but that of
//! [`walls`]. Ids are numbers, with -1 for none, and a transform is ten: position, rotation and scale.

mod drawing;
mod math;
mod nodes;
mod numbers;
mod rigs;
mod state;
mod stepping;
mod walls;

use evenstep::{Error, Rate, Simulation};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../error.js")]
extern "C" {
    pub type EvenstepError;

    #[wasm_bindgen(constructor)]
    fn new(kind: &str, message: &str) -> EvenstepError;
}

impl From<Error> for EvenstepError {
    fn from(error: Error) -> Self {
        // These name a remedy, which is another here.
        let message = match &error {
            Error::NoLocalRoom => "there is no room for another local node. Give a larger localNodes.".to_owned(),
            Error::MissingComponent { node, component, .. } => {
                format!("{node} has no {}. Set one first.", component.replace("first_person", "firstPerson"))
            }
            Error::Conflict(conflict) => format!(
                "{} is moved by its rigs or its sender, so the write was refused. Take those off, or move a parent.",
                conflict.node
            ),
            other => other.to_string(),
        };
        Self::new(error.kind().name(), &message)
    }
}

type Result<T = ()> = std::result::Result<T, EvenstepError>;

#[wasm_bindgen]
pub struct Core {
    sim: Simulation<state::InputText>,
    walls: Option<walls::Walls>,
    recorded: state::SharedBytes,
    local_nodes: u32,
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(hz: f64, seed: f64, local_nodes: u32) -> Result<Self> {
        let mut sim = Simulation::with_input(Rate::hz(hz)?, seed as u64);
        sim.reserve_local(local_nodes as usize)?;
        sim.insert_resource(state::GameState::default())?;
        Ok(Self { sim, walls: None, recorded: Default::default(), local_nodes })
    }
}
