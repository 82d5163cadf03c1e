//! What must hold with each of the three rapiers, on this one.

#[path = "../../evenstep-rapier/tests/any_rapier/suite/mod.rs"]
mod suite;

use evenstep_rapier3d as physics;
