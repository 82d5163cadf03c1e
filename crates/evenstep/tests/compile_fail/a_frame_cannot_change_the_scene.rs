use evenstep::{NodeId, Simulation};

fn through_the_frame(sim: &mut Simulation, node: NodeId) {
    _ = sim.draw().set_position(node, [0.0; 3]);
}

fn while_it_is_drawn(sim: &mut Simulation, node: NodeId) {
    let frame = sim.draw();
    _ = sim.set_position(node, [0.0; 3]);
    _ = frame.matrices();
}

fn main() {}
