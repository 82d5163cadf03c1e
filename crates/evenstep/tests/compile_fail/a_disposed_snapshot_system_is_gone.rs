use evenstep::{PoseBuffer, SnapshotSystem, Stepped};

fn capture_after_disposal(snapshots: SnapshotSystem, step: Stepped<'_>, poses: &mut PoseBuffer) {
    snapshots.dispose(poses);
    _ = snapshots.capture(step, poses);
}

fn main() {}
