//! Rigs and cameras, through the public API.

mod aiming;
mod avoidance;
mod bad_values;
mod basic;
mod bounds;
mod crowds;
mod director;
mod every_part;
mod games;
mod jumps;
mod look;
mod pass;
mod screens;
mod shaking;
mod sight;
mod support;
mod tempo;
