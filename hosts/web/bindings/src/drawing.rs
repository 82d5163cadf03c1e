//! Drawing a frame, and reading it.

use crate::nodes::CoreList;
use crate::numbers::{id, id_or_none, number, part, ten};
use crate::{Core, EvenstepError, Result};
use evenstep::{Channel, DepthRange, Error, Matrix, Override, Screen2d};
use glam::{DVec3, Mat4, Vec4};
use js_sys::Float32Array;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

/// A channel's name must live for ever, so each is kept once.
fn lasting(name: &str) -> Result<&'static str> {
    const MOST_NAMES: usize = 4096;
    thread_local!(static NAMES: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });
    NAMES.with_borrow_mut(|names| {
        if let Some(&known) = names.iter().find(|&&known| known == name) {
            return Ok(known);
        } else if names.len() == MOST_NAMES {
            return Err(Error::TooLarge(format!("channels can have at most {MOST_NAMES} names.")).into());
        }
        let new = &*name.to_owned().leak();
        names.push(new);
        Ok(new)
    })
}

fn flat(matrix: Matrix) -> Vec<f32> {
    matrix.to_columns().concat()
}

#[wasm_bindgen]
impl Core {
    /// Says whether the frame has errors or conflicts to report.
    pub fn draw(&mut self) -> bool {
        let frame = match &self.walls {
            Some(walls) => self.sim.draw_among(walls),
            None => self.sim.draw(),
        };
        !frame.errors().is_empty() || !frame.conflicts().is_empty()
    }

    /// Those of the steps' systems. A conflict over a write of the game's was thrown where it was made.
    pub fn errors(&self) -> Vec<EvenstepError> {
        self.sim.frame().errors().iter().cloned().map(Into::into).collect()
    }

    /// The frame's steps, alpha, dropped seconds, shown time and origin.
    pub fn summary(&self) -> Vec<f64> {
        let frame = self.sim.frame();
        let [x, y, z] = frame.origin();
        vec![frame.steps().into(), frame.alpha().get(), frame.dropped().as_secs_f64(), self.sim.shown_time(), x, y, z]
    }

    pub fn cuts(&self) -> Vec<f64> {
        self.sim.frame().cuts().iter().copied().map(number).collect()
    }

    pub fn pose(&self, node: f64) -> Option<Vec<f64>> {
        let pose = self.sim.frame().pose(id_or_none(node)?)?;
        Some(ten(pose.position(), pose.rotation(), pose.scale()))
    }

    pub fn matrix(&self, node: f64) -> Option<Vec<f32>> {
        self.sim.frame().matrix(id_or_none(node)?).map(flat)
    }

    pub fn view(&self, camera: f64) -> Option<Vec<f32>> {
        self.sim.frame().view(id_or_none(camera)?).map(flat)
    }

    /// Where the matrices are in memory, at twelve floats each, and how many there are.
    pub fn matrices(&self) -> Vec<usize> {
        let matrices = self.sim.frame().matrices();
        vec![matrices.as_ptr() as usize, matrices.len()]
    }

    /// Writes the columns of each node's matrix, relative to the frame's origin or else to the world's.
    pub fn write_matrices(&self, list: &CoreList, out: &Float32Array, is_absolute: bool) -> Result {
        /// Few enough to stay in the cache between being turned and being copied out.
        const BATCH: usize = 256;
        let frame = self.sim.frame();
        let origin = if is_absolute { DVec3::from(frame.origin()).as_vec3().extend(0.0) } else { Vec4::ZERO };
        let mut columns = [[0.0; 16]; BATCH];
        for (batch, nodes) in list.0.nodes().chunks(BATCH).enumerate() {
            for (columns, &node) in columns.iter_mut().zip(nodes) {
                let [first, second, third] = frame.matrix(node).unwrap_or_default().rows.map(Vec4::from_array);
                let mut matrix = Mat4::from_cols(first, second, third, Vec4::W).transpose();
                matrix.w_axis += origin;
                *columns = matrix.to_cols_array();
            }
            let start = 16 * (BATCH * batch) as u32;
            let floats = columns[..nodes.len()].as_flattened();
            out.subarray(start, start + floats.len() as u32).copy_from(floats);
        }
        Ok(())
    }

    /// The field of view, the height, and the two planes: as drawn, or else as the state has them.
    pub fn lens(&self, camera: f64, is_drawn: bool) -> Option<Vec<f64>> {
        let camera = id_or_none(camera)?;
        let lens = if is_drawn { self.sim.frame().lens(camera) } else { self.sim.get(camera).copied() }?;
        Some([[lens.fov(), lens.height()], lens.planes()].concat())
    }

    pub fn projection(&self, camera: f64, aspect: f64, depth: usize) -> Result<Vec<f32>> {
        let depth = [DepthRange::MinusOneToOne, DepthRange::ZeroToOne, DepthRange::OneToZero][depth % 3];
        Ok(self.sim.frame().lens(id(camera)?).unwrap_or_default().projection(aspect, depth)?.concat())
    }

    pub fn ray(&self, camera: f64, point: &[f64], aspect: f64) -> Result<Vec<f64>> {
        let ray = self.sim.frame().ray(id(camera)?, part::<2>(point, 0), aspect)?;
        Ok([ray.origin(), ray.direction()].concat())
    }

    /// The view's target, zoom, remainder and rotation, and then the place of `sprite` if it has one.
    pub fn view_2d(
        &self,
        camera: f64,
        size: &[f64],
        is_y_down: bool,
        snap: Option<f32>,
        following: f64,
        sprite: f64,
    ) -> Result<Vec<f32>> {
        let mut screen = Screen2d::new(part::<2>(size, 0).map(|side| side as f32));
        if is_y_down {
            screen = screen.y_down();
        }
        if let Some(pixel) = snap {
            screen = screen.snap(pixel);
        }
        if let Some(following) = id_or_none(following) {
            screen = screen.following(following);
        }
        let frame = self.sim.frame();
        let view = frame.view_2d(id(camera)?, screen)?;
        let mut numbers = [&view.target[..], &view.zoom, &view.remainder, &[view.rotation]].concat();
        numbers.extend(id_or_none(sprite).and_then(|sprite| view.place(&frame, sprite)).into_iter().flatten());
        Ok(numbers)
    }

    pub fn sender_time(&self, sender: f64) -> Option<f64> {
        self.sim.frame().sender_time(id_or_none(sender)?)
    }

    /// Takes four numbers, of which an angle uses the first.
    pub fn set_channel(&mut self, node: f64, name: &str, value: &[f64], is_angle: bool) -> Result {
        let (node, name, value) = (id(node)?, lasting(name)?, part::<4>(value, 0));
        Ok(match is_angle {
            true => self.sim.set_channel(node, Channel::angle(name), value[0]),
            false => self.sim.set_channel(node, Channel::vector(name), value),
        }?)
    }

    pub fn channel(&self, node: f64, name: &str) -> Result<Option<Vec<f64>>> {
        Ok(self.sim.frame().channel(id(node)?, Channel::<[f64; 4]>::vector(lasting(name)?)).map(Vec::from))
    }

    pub fn set_offset(&mut self, node: f64, offset: Option<Vec<f64>>) -> Result {
        let layer = offset.map(|offset| Override::new().offset(part::<3>(&offset, 0)));
        Ok(self.sim.poses_mut().set_override(id(node)?, layer)?)
    }

    pub fn is_interpolating(&self) -> bool {
        self.sim.poses().is_interpolating()
    }

    pub fn set_interpolation(&mut self, is_on: bool) {
        self.sim.set_interpolation(is_on);
    }

    pub fn set_fade_time(&mut self, seconds: f64) -> Result {
        Ok(self.sim.poses_mut().set_fade_time(seconds)?)
    }

    pub fn set_shake_scale(&mut self, scale: f64) -> Result {
        Ok(self.sim.poses_mut().set_shake_scale(scale)?)
    }

    pub fn keep_origin_near(&mut self, camera: f64) -> Result {
        Ok(self.sim.keep_origin_near(id_or_none(camera))?)
    }
}

/// The names of the kernels that this build has.
#[wasm_bindgen]
pub fn kernels() -> Vec<String> {
    evenstep::SimdLevel::available().iter().map(|level| level.name().to_owned()).collect()
}
