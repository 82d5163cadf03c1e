//! Prints the hashes of physics that must be the same on every platform.

#[path = "common/contraptions.rs"]
mod contraptions;

use contraptions::main;
use evenstep_rapier as physics;
