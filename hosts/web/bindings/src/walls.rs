//! The game's own walls, as solids for `Avoid`.

use crate::Core;
use evenstep::{Ball, Solids};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Its methods never throw. A ball is its centre and its radius.
    pub type Walls;

    #[wasm_bindgen(method, js_name = cast)]
    fn cast_ball(this: &Walls, ball: Vec<f64>, direction: Vec<f64>, reach: f64) -> Option<f64>;

    #[wasm_bindgen(method, js_name = overlaps)]
    fn overlaps_ball(this: &Walls, ball: Vec<f64>) -> bool;
}

fn numbers(ball: &Ball<'_>) -> Vec<f64> {
    [&ball.centre()[..], &[ball.radius()]].concat()
}

impl Solids for Walls {
    fn cast(&self, ball: &Ball<'_>, direction: [f64; 3], reach: f64) -> Option<f64> {
        self.cast_ball(numbers(ball), direction.into(), reach).filter(|distance| (0.0..=reach).contains(distance))
    }

    fn overlaps(&self, ball: &Ball<'_>) -> bool {
        self.overlaps_ball(numbers(ball))
    }
}

#[wasm_bindgen]
impl Core {
    pub fn set_walls(&mut self, walls: Option<Walls>) {
        self.walls = walls;
    }
}
