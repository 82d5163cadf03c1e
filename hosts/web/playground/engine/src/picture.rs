//! What the page needs to paint: the viewer's shaders and meshes, and a list of what to draw with them.

use evenstep::Matrix;
use evenstep_show::shapes::{self, Look, View};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn shaders() -> Vec<String> {
    vec![shapes::VERTEX_SHADER.to_owned(), shapes::FRAGMENT_SHADER.to_owned()]
}

/// Each has a position and a normal for each corner of each triangle.
#[wasm_bindgen]
pub fn meshes() -> Vec<js_sys::Float32Array> {
    shapes::meshes().map(|vertices| vertices.as_flattened().as_flattened().into()).into()
}

#[wasm_bindgen]
pub fn sky() -> Vec<f32> {
    shapes::SKY.into()
}

/// Batches, one after another. Each has its side, its mesh and its count of matrices, then the uniforms in the order of
/// `painter.ts`, and then the matrices.
#[derive(Default)]
pub struct List(pub Vec<f32>);

impl List {
    pub fn add(&mut self, is_right: bool, view: &View, look: Look, matrices: &[Matrix]) {
        if matrices.is_empty() {
            return;
        }
        let shadow = &view.shadow;
        let parts: [&[f32]; _] = [
            &[is_right.into(), look.pattern.mesh() as f32, matrices.len() as f32],
            &view.camera,
            &look.half,
            &look.centre,
            &look.colour,
            &shapes::SKY,
            &[(look.pattern as u8).into()],
            &view.check_and_fog(),
            &shadow.place,
            &shadow.heading,
            &shadow.size,
        ];
        self.0.extend(parts.into_iter().flatten());
        self.0.extend(matrices.iter().flat_map(|matrix| matrix.rows.as_flattened()));
    }
}
