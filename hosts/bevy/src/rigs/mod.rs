//! Rigs as components. Each holds settings, which are handed to the rig that runs whenever they change.

/// Defines a builder method for each field. `= value` says what is stored, if that is not the argument.
macro_rules! builders {
    ($($field:ident: $kind:ty $(= $value:expr)?),+ $(,)?) => {$(
        #[doc = concat!("Sets [`Self::", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(self, $field: $kind) -> Self {
            Self { $field $(: $value)?, ..self }
        }
    )+};
}

mod aim;
mod bounds;
mod director;
mod framing;
mod lens;
mod place;
mod shake;
mod values;

pub use aim::{FirstPerson, LookAt};
pub use bounds::{Avoid, Bounds, Confiner, Solid};
pub use director::{Director, Pairing, Shot, Transition};
pub use framing::{Framing, Group, Member};
pub use lens::{Lens, Zoom};
pub use place::{Follow, Orbit, Rail};
pub use shake::{Impulse, ImpulseListener, Shake};
pub use values::{Axes, Ease, Spring, Target};

use crate::bridge::Bridge;
use crate::structure::Pending;
use bevy_app::App;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_reflect::GetTypeRegistration;
use evenstep::{Authority, NodeId};
use std::any::TypeId;
use std::collections::HashSet;

/// Gives an entity's node, or `None` if the entity has gone.
type Nodes<'a> = &'a mut dyn FnMut(Entity) -> Option<NodeId>;

/// A component that stands for one of evenstep's.
trait Rig: Component<Mutability = Mutable> + Clone + PartialEq {
    type Core: evenstep::Component;

    /// The rig with these settings. If one is running, it comes with the settings that it has, and is to keep its
    /// motion where it can.
    fn core(&self, running: Option<(&Self, Self::Core)>, nodes: Nodes) -> evenstep::Result<Self::Core>;

    /// These settings with what a step has changed in them, if it changes any.
    fn after_step(&self, _core: &Self::Core, _bridge: &Bridge) -> Option<Self> {
        None
    }
}

pub fn plugin(app: &mut App) {
    fn add<T: Rig + GetTypeRegistration>(app: &mut App) {
        app.register_type::<T>().add_observer(|add: On<Add, T>, mut pending: ResMut<Pending>| {
            pending.links.push(Box::new(LinkOf::<T> { entity: add.entity, applied: None }));
        });
    }
    app.add_plugins((add::<Follow>, add::<Orbit>, add::<Rail>, add::<LookAt>, add::<FirstPerson>));
    app.add_plugins((add::<Framing>, add::<Group>, add::<Avoid>, add::<Confiner>, add::<Solid>));
    app.add_plugins((add::<Director>, add::<Shot>, add::<Lens>, add::<Zoom>, add::<Shake>, add::<ImpulseListener>));
    app.register_type::<Impulse>().add_observer(shake::note_impulse);
}

pub fn is_posed_by_rig(entity: EntityRef) -> bool {
    type Placing = AnyOf<(&'static Follow, &'static Orbit, &'static Rail, &'static Confiner, &'static Director)>;
    type Aiming = AnyOf<(&'static LookAt, &'static FirstPerson, &'static Framing, &'static Group)>;
    entity.get_components::<Placing>().is_ok() || entity.get_components::<Aiming>().is_ok()
}

/// One component of one entity, and the rig that it stands for.
pub trait Link: Send + Sync {
    fn key(&self) -> (Entity, TypeId);
    /// Hands over any change, and says whether the entity still has the component.
    fn apply(&mut self, world: &mut World, bridge: &mut Bridge) -> bool;
    fn read_back(&mut self, world: &mut World, bridge: &Bridge);
}

struct LinkOf<T> {
    entity: Entity,
    applied: Option<T>,
}

impl<T: Rig> Link for LinkOf<T> {
    fn key(&self) -> (Entity, TypeId) {
        (self.entity, TypeId::of::<T>())
    }

    fn apply(&mut self, world: &mut World, bridge: &mut Bridge) -> bool {
        let settings = world.get::<T>(self.entity);
        let is_disabled = world.get::<Disabled>(self.entity).is_some();
        if settings.is_some() && settings == self.applied.as_ref().filter(|_| !is_disabled) {
            return true;
        }
        let Some(node) = bridge.node(self.entity) else { return false };
        let Some(settings) = settings.filter(|_| !is_disabled).cloned() else {
            bridge.sim.detach::<T::Core>(node);
            self.applied = None;
            return settings.is_some();
        };
        let running = self.applied.as_ref().zip(bridge.sim.get::<T::Core>(node).cloned());
        let core = settings.core(running, &mut |entity| bridge.node_for(world, entity));
        match core.and_then(|core| bridge.sim.attach(node, core)) {
            Ok(()) => self.applied = Some(settings),
            Err(error) => bridge.warnings.refused(self.entity, &error),
        }
        let flags = &mut bridge.mirrored.flags[node.index()];
        if bridge.sim.authority(node) == Some(Authority::Constraint) && !std::mem::replace(&mut flags.is_rigged, true) {
            bridge.rigged.push(node);
        }
        bridge.wake(node);
        true
    }

    fn read_back(&mut self, world: &mut World, bridge: &Bridge) {
        let Some(applied) = &mut self.applied else { return };
        let core = bridge.node(self.entity).and_then(|node| bridge.sim.get::<T::Core>(node));
        // Settings that were refused stay as the game wrote them.
        if let Some(changed) =
            core.and_then(|core| applied.after_step(core, bridge)).filter(|changed| changed != applied)
            && let Some(mut settings) = world.get_mut::<T>(self.entity).filter(|settings| **settings == *applied)
        {
            settings.clone_from(&changed);
            *applied = changed;
        }
    }
}

/// In the order in which their components were added, which is the order in which rigs run.
#[derive(Default)]
pub struct Links {
    all: Vec<Box<dyn Link>>,
    keys: HashSet<(Entity, TypeId)>,
}

impl Bridge {
    pub fn add_links(&mut self, world: &mut World, links: Vec<Box<dyn Link>>) {
        for mut link in links {
            // A component that was removed and added again within a step keeps its link.
            if !self.links.keys.contains(&link.key()) && link.apply(world, self) {
                self.links.keys.insert(link.key());
                self.links.all.push(link);
            }
        }
    }
}

pub fn apply_changes(world: &mut World) {
    world.try_resource_scope(|world, mut bridge: Mut<Bridge>| {
        let Links { mut all, mut keys } = std::mem::take(&mut bridge.links);
        all.retain_mut(|link| {
            let stays = link.apply(world, &mut bridge);
            if !stays {
                keys.remove(&link.key());
            }
            stays
        });
        bridge.links = Links { all, keys };
    });
}

/// Gives entities what the rigs have made of them in a step.
pub fn read_back(world: &mut World) {
    world.try_resource_scope(|world, mut bridge: Mut<Bridge>| {
        bridge.write_rigged(world);
        let mut all = std::mem::take(&mut bridge.links.all);
        all.iter_mut().for_each(|link| link.read_back(world, &bridge));
        bridge.links.all = all;
    });
}
