//! A rig's settings, which TypeScript has checked and turned into numbers.

use crate::numbers::{id_or_none, part};
use evenstep::{Axes, Ease, Spring, Target, Transition};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// A `Map` from each key that was given to its numbers.
    pub type Settings;

    #[wasm_bindgen(method, js_name = get)]
    pub fn numbers(this: &Settings, key: &str) -> Option<Vec<f64>>;
}

impl Settings {
    pub fn get<T: Setting>(&self, key: &str) -> Option<T> {
        self.numbers(key).map(|numbers| T::of(&numbers))
    }

    pub fn or<T: Setting>(&self, key: &str, usual: T) -> T {
        self.get(key).unwrap_or(usual)
    }

    pub fn target(&self) -> Target {
        self.or("target", Target::None)
    }
}

/// Applies a builder for each setting that was given.
pub trait Given: Sized {
    fn given<T: Setting>(self, settings: &Settings, key: &str, build: impl FnOnce(Self, T) -> Self) -> Self {
        match settings.get(key) {
            Some(value) => build(self, value),
            None => self,
        }
    }

    fn flagged(self, settings: &Settings, key: &str, build: impl FnOnce(Self) -> Self) -> Self {
        if settings.or(key, 0.0) == 1.0 { build(self) } else { self }
    }
}

impl<T> Given for T {}

pub trait Setting {
    fn of(numbers: &[f64]) -> Self;
}

impl Setting for f64 {
    fn of(numbers: &[f64]) -> Self {
        part::<1>(numbers, 0)[0]
    }
}

impl Setting for u32 {
    fn of(numbers: &[f64]) -> Self {
        f64::of(numbers) as u32
    }
}

impl<const N: usize> Setting for [f64; N] {
    fn of(numbers: &[f64]) -> Self {
        part(numbers, 0)
    }
}

impl Setting for Target {
    fn of(numbers: &[f64]) -> Self {
        match *numbers {
            [node] => id_or_none(node).map_or(Self::None, Self::Node),
            [x, y, z] => Self::Point([x, y, z]),
            _ => Self::None,
        }
    }
}

impl Setting for Spring {
    fn of(numbers: &[f64]) -> Self {
        let [x, y, z, damping_ratio] = part(numbers, 0);
        Self::per_axis([x, y, z]).damping_ratio(damping_ratio)
    }
}

impl Setting for Axes {
    fn of(numbers: &[f64]) -> Self {
        [Self::World, Self::Target, Self::Camera][u32::of(numbers) as usize % 3]
    }
}

impl Setting for Transition {
    fn of(numbers: &[f64]) -> Self {
        let [seconds, ease, goes_around] = part(numbers, 0);
        let ease = [Ease::Linear, Ease::Smooth, Ease::Smoother, Ease::In, Ease::Out][ease as usize % 5];
        let transition = Self::over(seconds).ease(ease);
        if goes_around == 1.0 { transition.around_target() } else { transition }
    }
}
