//! Rigs and cameras, through the public API.

mod aiming;
mod avoidance;
mod bad_values;
mod basic;
mod bounds;
mod crowds;
mod director;
mod every_part;
mod jumps;
mod look;
mod pass;
mod screens;
mod shaking;
mod support;
