//! Channels: numbers that steps write and frames blend.

use super::{NodeId, Scene, Store};
use crate::error::{Result, require};
use crate::state::clone_in_place;
use glam::DVec4;
use std::marker::PhantomData;
use std::sync::Arc;

/// Names a number or a vector that is written in steps and drawn smoothly: a zoom, a colour, a heading.
/// It is captured, blended and cut with its node, and is not state.
///
/// ```
/// const TINT: evenstep::Channel<[f64; 3]> = evenstep::Channel::vector("tint");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Channel<T> {
    pub(crate) name: &'static str,
    is_angle: bool,
    pack: fn(T) -> DVec4,
    pub(crate) unpack: fn(DVec4) -> T,
    value: PhantomData<T>,
}

impl Channel<f64> {
    /// Creates a channel for one number, which is blended linearly.
    pub const fn scalar(name: &'static str) -> Self {
        Self { name, is_angle: false, pack: |x| DVec4::new(x, 0.0, 0.0, 0.0), unpack: |all| all.x, value: PhantomData }
    }

    /// Creates a channel for an angle in radians, which is blended the short way round.
    pub const fn angle(name: &'static str) -> Self {
        Self { is_angle: true, ..Self::scalar(name) }
    }
}

impl<const N: usize> Channel<[f64; N]> {
    /// Creates a channel for up to four numbers, each blended linearly. More than four do not compile.
    pub const fn vector(name: &'static str) -> Self {
        const { assert!(N <= 4, "a channel holds at most four numbers") };
        Self {
            name,
            is_angle: false,
            pack: |parts| DVec4::from_array(std::array::from_fn(|at| parts.get(at).copied().unwrap_or(0.0))),
            unpack: |all| std::array::from_fn(|at| all[at]),
            value: PhantomData,
        }
    }
}

/// The values of one channel.
#[derive(Debug)]
pub(crate) struct ChannelValues {
    pub name: Arc<str>,
    pub is_angle: bool,
    pub values: Store<DVec4>,
}
clone_in_place!(ChannelValues { name, is_angle, values });

impl ChannelValues {
    /// The same channel, with no values.
    pub(super) fn blank(&self) -> Self {
        Self { name: self.name.clone(), is_angle: self.is_angle, values: Store::default() }
    }
}

impl Scene {
    pub(crate) fn channels(&self) -> &[ChannelValues] {
        &self.data.channels
    }

    /// Takes a channel off a node, so that frames no longer have it.
    pub fn clear_channel<T>(&mut self, node: NodeId, channel: Channel<T>) {
        let Ok(slot) = self.slot(node) else { return };
        if let Some(known) = self.data.channels.iter_mut().find(|known| &*known.name == channel.name) {
            known.values.remove(slot);
            self.data.tree.mark_unread(slot);
        }
    }

    /// Writes a node's channel. It needs no authority, and holds until it is written again.
    pub fn set_channel<T>(&mut self, node: NodeId, channel: Channel<T>, value: T) -> Result {
        let (slot, value) = (self.slot(node)?, (channel.pack)(value));
        require(value.is_finite(), channel.name, "finite").map_err(|error| self.blame(node, error))?;
        let channels = &mut self.data.channels;
        let place = channels.iter().position(|known| &*known.name == channel.name).unwrap_or_else(|| {
            channels.push(ChannelValues {
                name: channel.name.into(),
                is_angle: channel.is_angle,
                values: Store::default(),
            });
            channels.len() - 1
        });
        channels[place].values.insert(slot, value);
        self.data.tree.mark_unread(slot);
        Ok(())
    }
}
