//! Input that is gathered over frames and handed to steps.

use crate::state::State;
use serde::{Deserialize, Serialize};

/// The input of a step. The [`input!`](crate::input) macro declares a struct that implements this trait.
///
/// Frames write into it as events come. A step reads it, and then its events are cleared, so each reaches exactly
/// one step. Plain numbers and `bool`s are levels: they keep their latest value.
pub trait Input: State + Default {
    /// Forgets what a step has now seen: presses, releases, deltas and messages.
    fn clear_events(&mut self) {}
}

macro_rules! levels {
    ($($level:ty),+) => { $(impl Input for $level {})+ };
}
levels!((), bool, u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

impl<T: Input, const N: usize> Input for [T; N]
where
    Self: State + Default,
{
    fn clear_events(&mut self) {
        self.iter_mut().for_each(T::clear_events);
    }
}

impl<T: Input> Input for Vec<T> {
    fn clear_events(&mut self) {
        self.iter_mut().for_each(T::clear_events);
    }
}

impl<T: Input> Input for Option<T> {
    fn clear_events(&mut self) {
        self.iter_mut().for_each(T::clear_events);
    }
}

/// Declares a struct as an [`Input`], with the derives that it needs. Each field must be an `Input` itself.
///
/// ```
/// use evenstep::{Button, Delta, Messages};
///
/// evenstep::input! {
///     #[derive(Debug)]
///     pub struct Controls {
///         pub jump: Button,
///         pub mouse: Delta,
///         pub throttle: f64,
///         pub chat: Messages<String>,
///     }
/// }
/// ```
#[macro_export]
macro_rules! input {
    ($(#[$outer:meta])* $visibility:vis struct $name:ident {
        $($(#[$inner:meta])* $field_visibility:vis $field:ident: $kind:ty),* $(,)?
    }) => {
        #[derive(Clone, Default, $crate::__serde::Serialize, $crate::__serde::Deserialize)]
        #[serde(crate = "::evenstep::__serde", default)]
        $(#[$outer])*
        $visibility struct $name {
            $($(#[$inner])* $field_visibility $field: $kind),*
        }

        impl $crate::Input for $name {
            fn clear_events(&mut self) {
                $($crate::Input::clear_events(&mut self.$field);)*
            }
        }
    };
}

/// A key or a button. A tap between two steps is seen, and two taps are two.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::<Button>::with_input(Rate::hz(50)?, 0);
/// sim.input_mut().set(true);
/// sim.input_mut().set(false); // released before any step has run
/// sim.step_with(|step| {
///     assert!(step.input().was_pressed() && !step.input().is_held());
///     Ok(())
/// });
/// assert!(!sim.input_mut().was_pressed());
/// # Ok::<(), evenstep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    held: bool,
    presses: u32,
    releases: u32,
}

impl Button {
    /// Records whether the button is down. Call this for each event, or once a frame with the polled state. Repeating
    /// the same value, as key repeat does, counts once.
    pub fn set(&mut self, down: bool) {
        if down != std::mem::replace(&mut self.held, down) {
            let count = if down { &mut self.presses } else { &mut self.releases };
            *count = count.saturating_add(1);
        }
    }

    /// Whether the button is down now.
    pub fn is_held(&self) -> bool {
        self.held
    }

    /// Whether the button went down since the last step.
    pub fn was_pressed(&self) -> bool {
        self.presses > 0
    }

    /// Whether the button went up since the last step.
    pub fn was_released(&self) -> bool {
        self.releases > 0
    }

    /// How many times the button went down since the last step.
    pub fn presses(&self) -> u32 {
        self.presses
    }

    /// How many times the button went up since the last step.
    pub fn releases(&self) -> u32 {
        self.releases
    }
}

impl Input for Button {
    fn clear_events(&mut self) {
        (self.presses, self.releases) = (0, 0);
    }
}

/// Movement of a mouse or a wheel, summed over frames and handed over once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Delta {
    x: f64,
    y: f64,
}

impl Delta {
    /// Adds a movement. If the sum would not be finite, this returns an error and changes nothing.
    pub fn add(&mut self, x: impl Into<f64>, y: impl Into<f64>) -> crate::Result {
        let (x, y) = (self.x + x.into(), self.y + y.into());
        crate::error::require(x.is_finite() && y.is_finite(), "a delta", "finite")?;
        *self = Self { x, y };
        Ok(())
    }

    /// The sum since the last step.
    pub fn sum(&self) -> [f64; 2] {
        [self.x, self.y]
    }
}

impl Input for Delta {
    fn clear_events(&mut self) {
        *self = Self::default();
    }
}

/// Packets or orders, which arrive once and in order. A step reads them as a slice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Messages<T>(Vec<T>);

impl<T> Default for Messages<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Messages<T> {
    /// Queues a message for the next step.
    pub fn send(&mut self, message: T) {
        self.0.push(message);
    }
}

impl<T> std::ops::Deref for Messages<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: State> Input for Messages<T> {
    fn clear_events(&mut self) {
        self.0.clear();
    }
}
