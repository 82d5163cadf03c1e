use evenstep::{PoseBuffer, SnapshotSystem, Stepped};

fn capture_twice(snapshots: &SnapshotSystem, step: Stepped<'_>, poses: &mut PoseBuffer) {
    _ = snapshots.capture(step, poses);
    _ = snapshots.capture(step, poses);
}

fn main() {}
