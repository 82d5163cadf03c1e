//! Between `Transform`s and their nodes.

use crate::bridge::{Bridge, Since, Slot};
use crate::convert::{narrow, wide, widen};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_transform::prelude::*;
use evenstep::{Authority, Error, NodeId};

/// Poses that are written together. There are few enough to stay in the cache.
type Batch = Vec<(NodeId, [f32; 3], [f32; 4])>;
const BATCH: usize = 256;

/// Gives the nodes the `Transform`s that have changed.
pub fn read_transforms(
    bridge: ResMut<Bridge>,
    ticks: SystemChangeTick,
    slotted: Query<(&Slot, Ref<Transform>)>,
    transforms: Query<&Transform>,
    mut batch: Local<Batch>,
) {
    let bridge = bridge.into_inner();
    let since = Since::take(&mut bridge.read_at, ticks.this_run());
    for (slots, transforms) in slotted.contiguous_iter().into_iter().flatten() {
        let changed = transforms.changed_ticks_slice();
        for ((slots, transforms), changed) in
            slots.chunks(BATCH).zip(transforms.chunks(BATCH)).zip(changed.chunks(BATCH))
        {
            if !since.has_any(changed) {
                continue;
            }
            for ((slot, transform), _) in slots.iter().zip(transforms).zip(changed).filter(|(_, tick)| since.has(tick))
            {
                if let Some(node) = slot.0 {
                    bridge.read(node, transform, &mut batch);
                }
            }
            bridge.write_batch(&mut batch);
        }
    }
    let anchors = std::mem::take(&mut bridge.anchors);
    for (&entity, &node) in &anchors {
        if let Ok(&transform) = transforms.get(entity) {
            bridge.take_transform(node, transform);
        }
    }
    bridge.anchors = anchors;
}

impl Bridge {
    #[inline(always)]
    fn read(&mut self, node: NodeId, transform: &Transform, batch: &mut Batch) {
        let (seen, flags) = (&mut self.mirrored.seen[node.index()], &mut self.mirrored.flags[node.index()]);
        if seen == transform {
            return;
        }
        if !self.is_in_step || flags.is_rigged || seen.scale != transform.scale {
            self.take_transform(node, *transform);
        } else {
            *seen = *transform;
            flags.is_awake = true;
            batch.push((node, transform.translation.to_array(), transform.rotation.to_array()));
        }
    }

    fn write_batch(&mut self, batch: &mut Batch) {
        if let Err(error @ Error::InvalidValue { node: Some(label), .. }) =
            &self.sim.write_all_f32(batch.iter().copied())
        {
            self.warnings.refused(self.mirrored.entities[label.id().index()], error);
        }
        batch.clear();
    }

    /// Gives a node its entity's `Transform`. Within a step that is motion. Outside one, what has changed shows at once.
    pub fn take_transform(&mut self, node: NodeId, now: Transform) {
        let was = std::mem::replace(&mut self.mirrored.seen[node.index()], now);
        if was == now {
            return;
        }
        self.wake(node);
        let owner = if self.mirrored.flags[node.index()].is_rigged { Authority::Constraint } else { Authority::Manual };
        let outcome = match self.is_in_step.then(|| self.sim.current_step()).flatten() {
            Some(mut step) => step.acting_as(owner, |step| step.set_transform(node, widen(&now))),
            None => self.sim.pin(node, |old| with_changes(old, &was, &now)),
        };
        if let Err(error) = outcome {
            self.warnings.refused(self.entity(node), &error);
        }
    }

    /// Gives entities the transforms that rigs have worked out for them.
    pub fn write_rigged(&mut self, world: &mut World) {
        let (sim, mirrored) = (&self.sim, &mut self.mirrored);
        self.rigged.retain(|&node| {
            let (Some(rigged), seen) = (sim.transform(node).map(narrow), &mut mirrored.seen[node.index()]) else {
                return false;
            };
            // A rotation that no rig has set comes back normalised, and that is no reason to write it.
            let is_turned = !rigged.rotation.abs_diff_eq(seen.rotation.normalize(), 4.0 * f32::EPSILON);
            if (is_turned || rigged.translation != seen.translation)
                && let Some(mut transform) = world.get_mut::<Transform>(mirrored.entities[node.index()])
            {
                seen.translation = rigged.translation;
                seen.rotation = if is_turned { rigged.rotation } else { seen.rotation };
                transform.translation = seen.translation;
                transform.rotation = seen.rotation;
                mirrored.flags[node.index()].is_awake = true;
            }
            true
        });
    }
}

/// `old` with the parts in which `now` differs from `was`. The others keep their bits, and so go on blending.
#[inline]
fn with_changes(mut old: evenstep::Transform, was: &Transform, now: &Transform) -> evenstep::Transform {
    let (kept, written) = (old.position(), wide(now.translation));
    let axis = |axis: usize| if was.translation[axis] == now.translation[axis] { kept[axis] } else { written[axis] };
    old = old.with_position([axis(0), axis(1), axis(2)]);
    if was.rotation != now.rotation {
        old = old.with_rotation(now.rotation.as_dquat().to_array());
    }
    if was.scale != now.scale {
        old = old.with_scale(wide(now.scale));
    }
    old
}
