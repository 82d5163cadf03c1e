//! Lenses and their projections.

use crate::error::{Result, positive, require};
use crate::math::lerp;
use crate::scene::{Channel, Component, NodeId, Scene};
use serde::{Deserialize, Serialize};

/// The depths that a graphics API wants at the near and the far plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DepthRange {
    /// 0 and 1: wgpu, Vulkan, Metal and Direct3D.
    ZeroToOne,
    /// −1 and 1: OpenGL.
    MinusOneToOne,
    /// 1 and 0: reversed depth, which spreads the precision of a floating-point depth buffer evenly.
    OneToZero,
}

/// The clip-space conventions of a graphics API and a renderer, for [`Lens::projection_to`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct ClipSpace {
    depth: DepthRange,
    is_infinite: bool,
    is_y_down: bool,
}

impl ClipSpace {
    /// Creates a clip space with this depth range, the lens's own far plane, and +Y up.
    pub const fn new(depth: DepthRange) -> Self {
        Self { depth, is_infinite: false, is_y_down: false }
    }

    /// Puts the far plane of a perspective lens infinitely far away. Any other lens keeps its own.
    pub const fn infinite(self) -> Self {
        Self { is_infinite: true, ..self }
    }

    /// Makes +Y point down the screen, as in Vulkan.
    pub const fn y_down(self) -> Self {
        Self { is_y_down: true, ..self }
    }
}

/// A camera's projection: its field of view or height, and its near and far planes. It is blended for each frame: see
/// [`Frame::lens`](crate::Frame::lens). The default is a perspective lens of 1 radian.
///
/// At depth `d` the view is `height + 2d·tan(fov/2)` high. A perspective lens has no height and an orthographic one
/// no field of view, so a blend from one kind to the other is smooth.
///
/// ```
/// # use evenstep::*;
/// let mut sim = Simulation::new(Rate::hz(50)?);
/// let camera = sim.spawn(Node::new("camera").with(Lens::perspective(1.2).with_planes(0.1, 500.0)))?;
/// let frame = sim.advance(std::time::Duration::from_millis(30));
/// let lens = frame.lens(camera).unwrap_or_default();
/// let projection = lens.projection(16.0 / 9.0, DepthRange::ZeroToOne)?;
/// # Ok::<(), evenstep::Error>(())
/// ```
#[doc(alias("projection", "field of view"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lens {
    pub(super) fov: f64,
    pub(super) height: f64,
    near: f64,
    far: f64,
}

impl Default for Lens {
    fn default() -> Self {
        Self::perspective(1.0)
    }
}

impl Lens {
    pub(crate) const CHANNEL: Channel<[f64; 4]> = Channel::vector("evenstep.lens");

    /// Creates a perspective lens with this vertical field of view, in radians. It sees from 0.1 m to 1000 m.
    pub fn perspective(fov: f64) -> Self {
        Self { fov, height: 0.0, near: 0.1, far: 1000.0 }
    }

    /// Creates an orthographic lens whose view is `height` world units high. It sees 1000 units in front of the camera
    /// and 1000 behind it.
    pub fn orthographic(height: f64) -> Self {
        Self { fov: 0.0, height, near: -1000.0, far: 1000.0 }
    }

    /// Sets the depths of the near and the far plane.
    #[must_use]
    pub fn with_planes(self, near: f64, far: f64) -> Self {
        Self { near, far, ..self }
    }

    /// The vertical field of view, in radians. It is 0 for an orthographic lens.
    pub fn fov(&self) -> f64 {
        self.fov
    }

    /// The height of the view at the camera, which is 0 for a perspective lens.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// The depths of the near and the far plane.
    pub fn planes(&self) -> [f64; 2] {
        [self.near, self.far]
    }

    /// The projection matrix by columns, for a screen whose width over its height is `aspect`.
    pub fn projection(&self, aspect: f64, depth: DepthRange) -> Result<[[f32; 4]; 4]> {
        self.projection_to(aspect, ClipSpace::new(depth))
    }

    /// [`Lens::projection`], with a choice of an infinite far plane and of Vulkan's Y.
    pub fn projection_to(&self, aspect: f64, clip: ClipSpace) -> Result<[[f32; 4]; 4]> {
        self.validate().and(positive(aspect, "aspect"))?;
        // With depth d = −z: w is the half height at d, and clip z is the line through its values at the two planes.
        let (near, far) = (self.half_height(self.near), self.half_height(self.far));
        let [at_near, far_depth] = match clip.depth {
            DepthRange::ZeroToOne => [0.0, 1.0],
            DepthRange::MinusOneToOne => [-near, 1.0],
            DepthRange::OneToZero => [near, 0.0],
        };
        let per_depth = if clip.is_infinite && self.height == 0.0 {
            far_depth * self.slope()
        } else {
            (far_depth * far - at_near) / (self.far - self.near)
        };
        let columns = [
            [1.0 / aspect, 0.0, 0.0, 0.0],
            [0.0, if clip.is_y_down { -1.0 } else { 1.0 }, 0.0, 0.0],
            [0.0, 0.0, -per_depth, -self.slope()],
            [0.0, 0.0, at_near - per_depth * self.near, 0.5 * self.height],
        ];
        // Any multiple projects alike. This one gives each pure kind its usual matrix.
        let usual = self.half_height(1.0);
        Ok(columns.map(|column| column.map(|entry| (entry / usual) as f32)))
    }

    pub(super) fn is_flat(&self) -> bool {
        self.fov == 0.0
    }

    /// The field of view, or an orthographic lens's height.
    pub(super) fn size(&self) -> f64 {
        if self.is_flat() { self.height } else { self.fov }
    }

    pub(super) fn with_size(self, size: f64) -> Self {
        if self.is_flat() { Self { height: size, ..self } } else { Self { fov: size.min(3.1), ..self } }
    }

    pub(crate) fn slope(&self) -> f64 {
        libm::tan(0.5 * self.fov)
    }

    pub(crate) fn half_height(&self, depth: f64) -> f64 {
        0.5 * self.height + depth * self.slope()
    }

    pub(crate) fn to_array(self) -> [f64; 4] {
        [self.fov, self.height, self.near, self.far]
    }

    /// From blended numbers, in which the near plane may have got behind the point that the view narrows to.
    pub(crate) fn from_blend([fov, height, near, far]: [f64; 4]) -> Self {
        let lens = Self { fov, height, near, far };
        if lens.is_flat() { lens } else { Self { near: near.max(-0.25 * height / lens.slope()), ..lens } }
    }

    /// [`Lens::from_blend`] for numbers that a fade may have taken out of their range.
    pub(crate) fn from_picture([fov, height, near, far]: [f64; 4]) -> Self {
        const WIDEST: f64 = std::f64::consts::PI.next_down();
        const NARROWEST: f64 = 1e-6;
        let fov = if fov <= 0.0 && height <= 0.0 { NARROWEST } else { fov.clamp(0.0, WIDEST) };
        Self::from_blend([fov, height.max(0.0), near, far])
    }

    pub(super) fn blend(self, to: Self, t: f64) -> Self {
        Self::from_blend(std::array::from_fn(|part| lerp(self.to_array()[part], to.to_array()[part], t)))
    }

    /// Hands a node's lens to the picture.
    pub(super) fn publish(scene: &mut Scene, node: NodeId) -> Result {
        scene.get::<Self>(node).copied().map_or(Ok(()), |lens| scene.set_channel(node, Self::CHANNEL, lens.to_array()))
    }
}

impl Component for Lens {
    const NAME: &'static str = "lens";

    fn validate(&self) -> Result {
        require((0.0..std::f64::consts::PI).contains(&self.fov), "fov", "above 0 and under pi radians")?;
        let sized = self.height.is_finite() && self.height >= 0.0 && self.size() > 0.0;
        require(sized, "the lens's fov or height", "finite and above 0")?;
        require(
            self.near.is_finite() && self.half_height(self.near) > 0.0,
            "near",
            "finite and in front of the camera",
        )?;
        require(self.far.is_finite() && self.far > self.near, "far", "finite and beyond near")
    }

    fn on_attach(scene: &mut Scene, node: NodeId) {
        _ = Self::publish(scene, node);
    }

    fn after_jump(scene: &mut Scene, node: NodeId) {
        _ = Self::publish(scene, node);
    }

    fn on_detach(scene: &mut Scene, node: NodeId) {
        scene.clear_channel(node, Self::CHANNEL);
    }
}
