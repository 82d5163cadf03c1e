//! Prints the hashes of physics that must be the same on every platform.

#[path = "../../evenstep-rapier/examples/common/contraptions.rs"]
mod contraptions;

use contraptions::main;
use evenstep_rapier3d as physics;
