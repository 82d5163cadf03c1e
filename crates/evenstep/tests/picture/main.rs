//! What is drawn, through the public API.

mod blend_modes;
mod buffer;
mod columns;
mod jumps;
mod layers;
mod matrices;
mod motion_vectors;
mod random_scenes;
mod support;
mod timelines;
