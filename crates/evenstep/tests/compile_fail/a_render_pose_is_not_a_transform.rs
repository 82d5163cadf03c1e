use evenstep::{NodeId, RenderPose, Scene};

fn write_back(scene: &mut Scene, node: NodeId, drawn: RenderPose) {
    _ = scene.set_transform(node, drawn.into());
}

fn main() {}
