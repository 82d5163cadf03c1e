use crate::scene::{Component, Jump};
use serde::{Deserialize, Serialize};

/// Makes a node a virtual camera, which a [`Director`](crate::Director) can show. Rigs move it like any other node,
/// and its [`Lens`](crate::Lens) is its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shot {
    pub(super) priority: i32,
    pub(super) screen: Option<u32>,
    /// Whether it has been cut since the last constraint pass.
    pub(super) is_cut: bool,
}

impl Shot {
    /// One for every director. The highest priority is shown, and of equal ones the lowest [`NodeId::index`](crate::NodeId::index).
    pub fn new(priority: i32) -> Self {
        Self { priority, screen: None, is_cut: false }
    }

    /// Replaces the priority.
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Keeps it for the directors of one [screen](crate::Director::screen).
    #[must_use]
    pub fn screen(self, screen: u32) -> Self {
        Self { screen: Some(screen), ..self }
    }

    /// The priority.
    pub fn priority(&self) -> i32 {
        self.priority
    }
}

impl Component for Shot {
    const NAME: &'static str = "shot";

    fn on_cut(&mut self, _: &Jump) {
        self.is_cut = true;
    }
}
