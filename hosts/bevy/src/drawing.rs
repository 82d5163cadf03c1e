//! Drawing a frame, and reading it in `Update`.

use crate::bridge::{Bridge, Slot};
use crate::convert::affine;
use crate::walls::Walls;
use crate::{PixelSnap, Smoothing};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Affine3A;
use bevy_time::prelude::*;
use bevy_transform::prelude::*;
use evenstep::{NodeId, Screen2d};

pub fn draw(
    bridge: ResMut<Bridge>,
    time: Res<Time<Fixed>>,
    settings: Res<Smoothing>,
    snaps: Query<(&Slot, &PixelSnap)>,
    walls: Walls,
) {
    let bridge = bridge.into_inner();
    if bridge.is_in_step {
        return;
    }
    if settings.is_changed() {
        bridge.apply_settings(&settings);
    }
    // The last step's length, since the timestep may have changed since then.
    let alpha = evenstep::Alpha::new(time.overstep().as_secs_f64() / bridge.sim.rate().dt());
    if bridge.has_changed || alpha != bridge.sim.frame().alpha() {
        bridge.draw(alpha, &walls);
    }
    let snap = snaps.iter().find_map(|(slot, snap)| Some((slot.0?, snap)));
    if snap.is_some() || bridge.snapping.is_some() {
        bridge.snap_to_pixels(snap);
    }
}

impl Bridge {
    fn apply_settings(&mut self, settings: &Smoothing) {
        let poses = self.sim.poses_mut();
        poses.set_interpolation(settings.is_enabled);
        let faded = poses.set_fade_time(settings.fade_time.into());
        if let Err(error) = faded.and(poses.set_shake_scale(settings.shake_scale.into())) {
            log::warn!("Smoothing: {error}");
        }
        self.has_changed = true;
    }

    fn draw(&mut self, alpha: evenstep::Alpha, walls: &Walls) {
        let frame = match walls.solids(&self.nodes) {
            Some(solids) => self.sim.draw_at_among(alpha, &solids),
            None => self.sim.draw_at(alpha),
        };
        // What moves stays the same from one change to the next, but for a rig that a frame takes out of a wall.
        let flags = &mut self.mirrored.flags;
        if std::mem::take(&mut self.has_changed) && flags.iter().any(|flags| !flags.is_awake) {
            frame.changed_nodes().for_each(|node| flags[node.index()].is_awake = true);
        }
        self.cuts.extend(frame.cuts().iter().map(|node| self.mirrored.entities[node.index()]));
        frame.errors().iter().for_each(|error| log::warn!("{error}"));
        self.rigged.iter().for_each(|node| flags[node.index()].is_awake = true);
        self.has_drawn = true;
    }

    fn snap_to_pixels(&mut self, snap: Option<(NodeId, &PixelSnap)>) {
        self.snapping = snap.and_then(|(camera, snap)| {
            let screen = Screen2d::new(snap.screen.to_array()).snap(snap.pixel);
            let screen =
                snap.following.and_then(|sprite| self.node(sprite)).into_iter().fold(screen, Screen2d::following);
            let view = self.sim.frame().view_2d(camera, screen);
            view.inspect_err(|error| self.warnings.refused(self.mirrored.entities[camera.index()], error))
                .ok()
                .map(|view| (camera, view))
        });
        // Even what is at rest is drawn off its true place.
        self.mirrored.flags.iter_mut().for_each(|flags| flags.is_awake = true);
        self.has_drawn = true;
    }

    /// A node's drawn pose, moved onto the grid of pixels if there is one.
    pub fn snapped(&self, node: NodeId, mut drawn: Affine3A) -> Affine3A {
        let place = self.snapping.and_then(|(camera, view)| match node == camera {
            true => Some(view.target),
            false => view.place(&self.sim.frame(), node),
        });
        if let Some([x, y]) = place {
            drawn.translation = drawn.translation.with_x(x).with_y(y);
        }
        drawn
    }
}

/// The poses that this frame will show, for systems in `Update`, such as one that puts a label over an entity.
///
/// It borrows no `Transform`, so the same system may write those. It has every command that has been applied, but not
/// what `Update` has written to `Transform`s so far. Its poses depend on the frame rate, so keep them out of steps.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_evenstep::prelude::*;
/// #[derive(Component)]
/// struct LabelOf(Entity);
///
/// fn place_labels(drawn: Drawn, mut labels: Query<(&LabelOf, &mut Transform)>) {
///     for (label, mut transform) in &mut labels {
///         if let Some(pose) = drawn.get(label.0) {
///             transform.translation = pose.translation() + Vec3::Y;
///         }
///     }
/// }
/// # App::new().add_systems(Update, place_labels);
/// ```
#[derive(SystemParam)]
pub struct Drawn<'w, 's> {
    bridge: Res<'w, Bridge>,
    entities: Query<'w, 's, (&'static GlobalTransform, Option<&'static Slot>, Option<&'static ChildOf>)>,
}

impl Drawn<'_, '_> {
    /// An entity's drawn pose in the world. `None` if it has no `GlobalTransform`.
    ///
    /// One that is not [`Smooth`](crate::Smooth), such as a bone, is where it was last propagated to, beside its nearest
    /// smooth ancestor.
    pub fn get(&self, entity: Entity) -> Option<GlobalTransform> {
        /// It ends the search if the parents make a loop.
        const DEEPEST: usize = 1 << 20;
        let own = self.entities.get(entity).ok()?;
        let chain = std::iter::successors(Some(own), |(.., parent)| self.entities.get((*parent)?.parent()).ok());
        let nearest = chain.take(DEEPEST).find_map(|(global, slot, _)| Some((global, slot?.0?)));
        let Some((ancestor, node)) = nearest else { return Some(*own.0) };
        let drawn = self.bridge.snapped(node, affine(&self.bridge.sim.frame().pose(node)?.matrix([0.0; 3])));
        if own.1.is_some_and(|slot| slot.0.is_some()) {
            return Some(drawn.into());
        }
        // An ancestor of zero scale has no frame to go by.
        Some(
            Some(drawn * ancestor.affine().inverse() * own.0.affine())
                .filter(Affine3A::is_finite)
                .unwrap_or(drawn)
                .into(),
        )
    }
}
