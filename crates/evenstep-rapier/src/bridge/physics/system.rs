//! The system that steps a scene's physics world.

use super::Physics;
use crate::{Body, Character, Hooks, vehicle};
use evenstep::{Authority, Priority, Result, Scene, Step, System};

/// Steps the scene's [`Physics`] resource, at [`Priority::PHYSICS`].
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsSystem;

impl PhysicsSystem {
    /// Creates a physics system that calls the game's [`Hooks`].
    pub fn with_hooks<I>(hooks: impl Hooks) -> impl System<I> {
        WithHooks(hooks)
    }
}

impl<I> System<I> for PhysicsSystem {
    fn priority(&self) -> Priority {
        Priority::PHYSICS
    }

    fn authority(&self) -> Authority {
        Authority::Physics
    }

    fn initialize(&self, scene: &mut Scene) -> Result {
        System::<I>::initialize(&WithHooks(()), scene)
    }

    fn run(&self, step: &mut Step<'_, I>) -> Result {
        WithHooks(()).run(step)
    }
}

struct WithHooks<H>(H);

impl<I, H: Hooks> System<I> for WithHooks<H> {
    fn priority(&self) -> Priority {
        Priority::PHYSICS
    }

    fn authority(&self) -> Authority {
        Authority::Physics
    }

    fn initialize(&self, scene: &mut Scene) -> Result {
        scene.register::<Body>()?;
        scene.register::<Character>()?;
        vehicle::register(scene)?;
        scene.register_resource::<Physics>()
    }

    fn run(&self, step: &mut Step<'_, I>) -> Result {
        let (dt, is_rerun) = (step.dt(), step.is_rerun());
        step.with_resource(|physics: &mut Physics, scene| physics.step(scene, dt, is_rerun, &self.0))
    }
}
