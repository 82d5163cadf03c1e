//! Sixteen nodes' transforms and flags, in the layout that the pose buffer's kernels read.

use super::{Authority, Blend, NodeId};
use crate::math::Transform;
use fearless_simd::{prelude::*, u8x16, u32x16};
use glam::{DQuat, DVec3};

/// Nodes to a block: one AVX-512 register of `f32`.
pub(crate) const LANES: usize = 16;
/// No slot.
pub(crate) const NONE: u32 = u32::MAX;

/// The transforms of a block of nodes, one array to a field: position, rotation, scale.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct PoseBlock(pub [[f64; LANES]; 10]);

impl PoseBlock {
    pub const POSITION: usize = 0;
    pub const ROTATION: usize = 3;
    pub const SCALE: usize = 7;
    /// The bytes before the scales.
    pub const MOVING_BYTES: usize = Self::SCALE * LANES * size_of::<f64>();

    /// What empty slots hold. Their scale is zero, so their matrices are.
    pub const BLANK: Self = {
        let (zero, one) = ([0.0; LANES], [1.0; LANES]);
        Self([zero, zero, zero, zero, zero, zero, one, zero, zero, zero])
    };

    #[inline]
    fn fields<const N: usize>(&self, first: usize, lane: usize) -> [f64; N] {
        std::array::from_fn(|field| self.0[first + field][lane % LANES])
    }

    #[inline]
    fn set_fields<const N: usize>(&mut self, first: usize, lane: usize, values: [f64; N]) {
        for (field, value) in values.into_iter().enumerate() {
            self.0[first + field][lane % LANES] = value;
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Transform {
        Transform {
            position: DVec3::from_array(self.fields(Self::POSITION, lane)),
            rotation: DQuat::from_array(self.fields(Self::ROTATION, lane)),
            scale: self.scale(lane),
        }
    }

    #[inline]
    pub fn scale(&self, lane: usize) -> DVec3 {
        DVec3::from_array(self.fields(Self::SCALE, lane))
    }

    #[inline]
    pub fn set(&mut self, lane: usize, transform: &Transform) {
        self.set_position(lane, transform.position);
        self.set_rotation(lane, transform.rotation);
        self.set_fields(Self::SCALE, lane, transform.scale.to_array());
    }

    #[inline]
    pub fn set_position(&mut self, lane: usize, position: DVec3) {
        self.set_fields(Self::POSITION, lane, position.to_array());
    }

    #[inline]
    pub fn set_rotation(&mut self, lane: usize, rotation: DQuat) {
        self.set_fields(Self::ROTATION, lane, rotation.to_array());
    }
}

/// A node's authority and switches. They are state.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flags(u8);

impl Flags {
    const AUTHORITY: u8 = 0b111;
    const CHOSEN: u8 = 1 << 3;
    const DISABLED: u8 = 1 << 4;

    pub fn authority(self) -> Authority {
        Authority::ALL[usize::from(self.0 & Self::AUTHORITY) % Authority::ALL.len()]
    }

    #[inline]
    pub fn is_owned_by(self, writer: Authority) -> bool {
        self.0 & Self::AUTHORITY == writer as u8
    }

    /// Whether the authority has been set, by the user or by a component.
    pub fn is_chosen(self) -> bool {
        self.0 & Self::CHOSEN != 0
    }

    pub fn choose(&mut self, authority: Authority) {
        self.0 = self.0 & !Self::AUTHORITY | Self::CHOSEN | authority as u8;
    }

    #[inline]
    pub fn disabled(self) -> bool {
        self.0 & Self::DISABLED != 0
    }

    pub fn set_disabled(&mut self, disabled: bool) {
        self.0 = self.0 & !Self::DISABLED | if disabled { Self::DISABLED } else { 0 };
    }
}

/// How a node is drawn. It is not state. The bits are part of the snapshot format.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Style(pub u8);

impl Style {
    const BLEND: u8 = 0b11;
    const UNTRACKED: u8 = 1 << 2;
    const FRAME_TIME: u8 = 1 << 3;
    /// The bit for X, which the one for Y follows.
    const LOCKED_X: u8 = 1 << 4;

    /// Whether the node's rig keeps it a fixed way from its target, along X and along Y.
    #[inline]
    pub fn locked_axes(self) -> [bool; 2] {
        [0, 1].map(|axis| self.0 & Self::LOCKED_X << axis != 0)
    }

    pub fn with_locked_axes(self, [x, y]: [bool; 2]) -> Self {
        let (both, locked) = (Self::LOCKED_X * 0b11, Self::LOCKED_X * (u8::from(x) | u8::from(y) << 1));
        Self(self.0 & !both | locked)
    }

    pub fn blend(self) -> Blend {
        [Blend::Linear, Blend::None, Blend::Cubic, Blend::Linear][usize::from(self.0 & Self::BLEND)]
    }

    pub fn with_blend(self, blend: Blend) -> Self {
        Self(self.0 & !Self::BLEND | blend as u8)
    }

    pub fn is_tracked(self) -> bool {
        self.0 & Self::UNTRACKED == 0
    }

    pub fn tracked(self, tracked: bool) -> Self {
        Self(self.0 & !Self::UNTRACKED | if tracked { 0 } else { Self::UNTRACKED })
    }

    pub fn on_frame_time(self) -> bool {
        self.0 & Self::FRAME_TIME != 0
    }

    pub fn with_frame_time(self) -> Self {
        Self(self.0 | Self::FRAME_TIME).tracked(false)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub poses: PoseBlock,
    pub(super) generations: [u32; LANES],
    pub(super) flags: [Flags; LANES],
    pub(super) styles: [Style; LANES],
    /// The lanes that have been written since their last capture, and those of them whose scale may have changed.
    pub written: u16,
    pub rescaled: u16,
}

impl Block {
    pub(super) const EMPTY: Self = Self {
        poses: PoseBlock::BLANK,
        generations: [0; LANES],
        flags: [Flags(0); LANES],
        styles: [Style(0); LANES],
        written: 0,
        rescaled: 0,
    };

    /// Asks the cache for what a write or a capture touches.
    #[inline(always)]
    pub fn prefetch(&self) {
        super::prefetch(Some(&self.generations), 1);
        super::prefetch(Some(&self.written), 1);
        super::prefetch(Some(&self.poses), PoseBlock::MOVING_BYTES);
    }

    /// The lanes that hold nodes of these generations, which `writer` owns.
    #[inline(always)]
    pub fn accepted<S: Simd>(&self, simd: S, generations: &[u32; LANES], writer: Authority) -> u16 {
        let are_here =
            u32x16::load_array_ref(simd, &self.generations).simd_eq(u32x16::load_array_ref(simd, generations));
        let owners = u8x16::from_fn(simd, |lane| self.flags[lane].0) & Flags::AUTHORITY;
        (are_here.to_bitmask() & owners.simd_eq(writer as u8).to_bitmask()) as u16
    }

    /// Whether the id is of a node here that `writer` owns.
    #[inline]
    pub fn accepts(&self, node: NodeId, writer: Authority) -> bool {
        let lane = node.index() % LANES;
        self.generations[lane] == node.generation && self.flags[lane].is_owned_by(writer)
    }
}
