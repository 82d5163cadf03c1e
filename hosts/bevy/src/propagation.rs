//! Writing `GlobalTransform`s: the truth before each step, and drawn poses for the renderer.

use crate::bridge::{Bridge, Flags, Mirrored, Since, Slot};
use crate::convert::affine;
use bevy_ecs::change_detection::{ContiguousMut, Tick};
use bevy_ecs::prelude::*;
use bevy_ecs::system::{SystemChangeTick, SystemParam};
use bevy_transform::prelude::*;
use evenstep::NodeId;

type Slotted<'w, 's> = Query<'w, 's, (&'static Slot, &'static mut GlobalTransform)>;

#[inline(always)]
fn write_awake(slotted: &mut Slotted, flags: &[Flags], pose: impl Fn(NodeId) -> GlobalTransform) {
    for (slots, globals) in slotted.contiguous_iter_mut().into_iter().flatten() {
        let (globals, mut ticks) = ContiguousMut::bypass_change_detection_split(globals);
        let now = ticks.this_run();
        for ((slot, global), changed) in slots.iter().zip(globals).zip(ticks.changed_mut()) {
            if let Some(node) = slot.0.filter(|node| flags[node.index()].is_awake) {
                *global = pose(node);
                *changed = now;
            }
        }
    }
}

pub fn write_drawn(bridge: ResMut<Bridge>, mut slotted: Slotted) {
    let bridge = bridge.into_inner();
    if !std::mem::take(&mut bridge.has_drawn) {
        return;
    }
    bridge.has_written = true;
    let (matrices, flags) = (bridge.sim.frame().matrices(), &bridge.mirrored.flags);
    let drawn = |node: NodeId| matrices.get(node.index()).map(affine).unwrap_or_default();
    if bridge.snapping.is_some() {
        write_awake(&mut slotted, flags, |node| bridge.snapped(node, drawn(node)).into());
    } else {
        write_awake(&mut slotted, flags, |node| drawn(node).into());
    }
}

/// It uses Bevy's own arithmetic, since bevy_rapier tells a teleport by comparing bits.
pub fn write_truth(bridge: ResMut<Bridge>, mut slotted: Slotted, mut is_done_early: Local<Vec<bool>>) {
    let bridge = bridge.into_inner();
    let mirrored = &mut bridge.mirrored;
    is_done_early.clear();
    is_done_early.resize(mirrored.parents.len(), false);
    let mut waiting = Vec::new();
    for index in 0..mirrored.parents.len() {
        // Most parents come before their children. One that does not is done early.
        let mut parent = mirrored.parents[index] as usize;
        while parent > index && is_done_early.get(parent) == Some(&false) {
            is_done_early[parent] = true;
            waiting.push(parent);
            parent = mirrored.parents[parent] as usize;
        }
        while let Some(ancestor) = waiting.pop() {
            mirrored.work_out_truth(ancestor);
        }
        if !is_done_early[index] {
            mirrored.work_out_truth(index);
        }
    }
    write_awake(&mut slotted, &mirrored.flags, |node| mirrored.truth[node.index()]);
    bridge.has_written = true;
}

impl Mirrored {
    #[inline(always)]
    fn work_out_truth(&mut self, index: usize) {
        let parent = self.parents[index] as usize;
        self.flags[index].is_awake |= self.flags.get(parent).is_some_and(|flags| flags.is_awake);
        if self.flags[index].is_awake {
            let local = self.seen[index];
            self.truth[index] = self
                .truth
                .get(parent)
                .map_or_else(|| local.compute_affine().into(), |above| above.mul_transform(local));
        }
    }
}

type Plain<'w, 's> = Query<'w, 's, (Ref<'static, Transform>, &'static mut GlobalTransform), Without<Slot>>;
type Descendants<'w, 's> =
    Query<'w, 's, (Entity, &'static Transform, &'static mut GlobalTransform, Has<Children>), Without<Slot>>;
type PlainTables<'w, 's> = Query<
    'w,
    's,
    (Entity, Ref<'static, Transform>, &'static mut GlobalTransform, Has<ChildOf>, Has<Children>),
    Without<Slot>,
>;

/// Writes the plain descendants of an entity.
#[derive(SystemParam)]
pub struct Walker<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    /// The parents that are yet to be visited, with their poses.
    stack: Local<'s, Vec<(Entity, GlobalTransform)>>,
}

impl Walker<'_, '_> {
    /// Writes the plain ones among `entities`, whose parent is at `above`, and their plain descendants.
    fn walk(&mut self, plain: &mut Descendants, entities: &[Entity], above: GlobalTransform) {
        let mut family = Some((entities, above));
        while let Some((entities, above)) = family {
            let mut siblings = plain.iter_many_mut(entities);
            while let Some((entity, &local, mut global, has_children)) = siblings.fetch_next() {
                *global = above.mul_transform(local);
                if has_children {
                    self.stack.push((entity, *global));
                }
            }
            family =
                self.stack.pop().map(|(parent, pose)| (self.children.get(parent).map_or(&[][..], |all| all), pose));
        }
    }

    fn walk_from_root(&mut self, plain: &mut Descendants, root: Entity) {
        if let Ok((_, &local, mut global, _)) = plain.get_mut(root) {
            *global = local.into();
            self.stack.push((root, *global));
            self.walk(plain, &[], GlobalTransform::IDENTITY);
        }
    }
}

/// Brings up to date each plain entity that has changed, or whose ancestor has.
pub fn propagate_plain(
    bridge: ResMut<Bridge>,
    ticks: SystemChangeTick,
    slotted: Query<(&Slot, &GlobalTransform, &Children)>,
    parents: Query<&ChildOf>,
    mut plain: ParamSet<(Plain, PlainTables, Descendants)>,
    mut walker: Walker,
) {
    let (bridge, now) = (bridge.into_inner(), ticks.this_run());
    let since = Since::take(&mut bridge.propagated_at, now);
    if std::mem::take(&mut bridge.has_written) {
        let (mut plain, flags) = (plain.p2(), &bridge.mirrored.flags);
        let is_due = |node: NodeId| flags[node.index()].is_awake && flags[node.index()].has_plain_children;
        for (_, &global, children) in slotted.iter().filter(|(slot, ..)| slot.0.is_some_and(is_due)) {
            walker.walk(&mut plain, children, global);
        }
    }

    let mut changed = std::mem::take(&mut bridge.reparented);
    find_changed(&mut plain.p1(), since, now, &mut changed);
    for entity in changed.drain(..) {
        let mut poses = plain.p0();
        // Starting from the topmost that has changed visits each entity once.
        if poses.get_mut(entity).is_ok_and(|(_, global)| global.last_changed() != now)
            && let Some(top) = topmost_changed(entity, &poses, &parents, since)
        {
            let pose_of = |parent| {
                poses.get(parent).map(|(_, &global)| global).or(slotted.get(parent).map(|(_, &global, _)| global))
            };
            match parents.get(top).map(|child| pose_of(child.parent())) {
                Ok(Ok(above)) => walker.walk(&mut plain.p2(), &[top], above),
                Ok(Err(_)) => {}
                Err(_) => walker.walk_from_root(&mut plain.p2(), top),
            }
        }
    }
    bridge.reparented = changed;
}

/// Adds to `changed` the entities whose `Transform`s have changed, and that have not been written since. One with no
/// parent and no children is written at once.
fn find_changed(tables: &mut PlainTables, since: Since, now: Tick, changed: &mut Vec<Entity>) {
    for (entities, locals, globals, has_parent, has_children) in tables.contiguous_iter_mut().into_iter().flatten() {
        let local_ticks = locals.changed_ticks_slice();
        if !since.has_any(local_ticks) {
            continue;
        }
        let (globals, mut global_ticks) = ContiguousMut::bypass_change_detection_split(globals);
        let global_ticks = global_ticks.changed_mut();
        for row in (0..entities.len()).filter(|&row| since.has(&local_ticks[row])) {
            if !has_parent && !has_children {
                globals[row] = locals[row].compute_affine().into();
                global_ticks[row] = now;
            } else if global_ticks[row] != now {
                changed.push(entities[row]);
            }
        }
    }
}

/// The highest entity of an unbroken chain of plain ones whose `Transform` has changed, or else `entity`. `None` if the
/// parents make a loop.
fn topmost_changed(entity: Entity, plain: &Plain, parents: &Query<&ChildOf>, since: Since) -> Option<Entity> {
    const DEEPEST: usize = 1 << 20;
    let (mut top, mut at) = (entity, entity);
    for _ in 0..DEEPEST {
        let above = parents.get(at).ok().and_then(|child| Some((child.parent(), plain.get(child.parent()).ok()?.0)));
        let Some((parent, transform)) = above else { return Some(top) };
        at = parent;
        if since.has(&transform.last_changed()) {
            top = parent;
        }
    }
    None
}
