#![allow(unused)]

use evenstep::{Priority, Simulation};

fn count_in_a_capture(sim: &mut Simulation) {
    let mut count = 0;
    sim.on_step(Priority::COMMANDS, move |_| {
        count += 1;
        Ok(())
    });
}

fn main() {}
