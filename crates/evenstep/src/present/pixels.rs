//! The 2D view, and snapping to pixels.

use super::Frame;
use super::pairs::locate;
use crate::error::{Error, Result, positive};
use crate::rig::Lens;
use crate::scene::{Channel, NONE, NodeId};
use glam::{BVec2, DVec2};

/// Describes a 2D game's screen for [`Frame::view_2d`]: its size, its Y direction and its pixel snapping.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Screen2d {
    size: [f32; 2],
    y_down: bool,
    pixel: Option<f32>,
    followed: Option<NodeId>,
}

impl Screen2d {
    /// How far a free camera went in its last frame. It has no pair of step poses to tell that by.
    pub(crate) const FRAME_TRAVEL: Channel<[f64; 2]> = Channel::vector("evenstep.frame_travel");

    /// Creates a screen of this width and height, with +Y up. The size is in the game's own pixels, not the window's.
    pub fn new(size: [f32; 2]) -> Self {
        Self { size, y_down: false, pixel: None, followed: None }
    }

    /// Makes the world's +Y point down the screen.
    pub fn y_down(self) -> Self {
        Self { y_down: true, ..self }
    }

    /// Snaps the camera and sprites to one pixel grid. `pixel` is the size of a pixel in world units.
    pub fn snap(self, pixel: f32) -> Self {
        Self { pixel: Some(pixel), ..self }
    }

    /// Names the sprite that the camera follows, so that the two step from pixel to pixel together and the sprite is
    /// still on the screen.
    pub fn following(self, sprite: NodeId) -> Self {
        Self { followed: Some(sprite), ..self }
    }
}

/// A 2D camera for one frame. `target`, `zoom` and `rotation` are the fields of macroquad's `Camera2D`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View2d {
    /// The point of the world in the middle of the screen, snapped if the screen snaps.
    pub target: [f32; 2],
    /// The scale from world units to a screen that is 2 wide and 2 high, with +Y down. Its y is therefore negative if
    /// the world's +Y is up. Negate y to draw to a macroquad render target, which macroquad flips.
    pub zoom: [f32; 2],
    /// The rotation of the view, in degrees.
    pub rotation: f32,
    /// The camera's true position less `target`, in world units. Shift the upscaled picture back by it to scroll smoothly.
    pub remainder: [f32; 2],
    pixel: Option<f64>,
    /// From the grid to the middle of the screen: half a pixel on an axis with an odd number of them.
    to_middle: DVec2,
}

fn snapped(point: DVec2, pixel: Option<f64>) -> DVec2 {
    // Halves always round up, and a hair early, so that a resting sprite on one is not tossed by rounding noise.
    pixel.map_or(point, |pixel| (point / pixel + 0.500_001).floor() * pixel)
}

/// A node's place on the grid. Each offset from a parent is snapped by itself, so that a child does not shiver
/// against a parent that moves.
fn on_grid(frame: &Frame<'_>, node: NodeId, pixel: Option<f64>) -> Option<DVec2> {
    let pairs = &frame.captured.pairs;
    let (mut slot, mut sum) = (pairs.slot(node)?, DVec2::ZERO);
    let mut at = pairs.drawn_world(slot).affine.translation.truncate();
    while pixel.is_some() && pairs.parent(slot) != NONE {
        slot = pairs.parent(slot);
        let parent = pairs.drawn_world(slot).affine.translation.truncate();
        sum += snapped(std::mem::replace(&mut at, parent) - parent, pixel);
    }
    Some(sum + snapped(at, pixel))
}

fn narrow(point: DVec2) -> [f32; 2] {
    point.to_array().map(super::Matrix::narrow_entry)
}

impl View2d {
    /// Where in the world to draw a sprite: its drawn position, on the grid if the screen snaps.
    pub fn place(&self, frame: &Frame<'_>, sprite: NodeId) -> Option<[f32; 2]> {
        on_grid(frame, sprite, self.pixel).map(narrow)
    }

    /// The view of a layer that scrolls `factor` times as fast as the world on each axis: 0 for the sky, 0.5 for hills,
    /// and over 1 for a foreground. The layer lines up with the world while the camera is at the origin, and snaps to
    /// the same grid.
    #[must_use]
    pub fn parallax(&self, factor: [f32; 2]) -> Self {
        let [target, remainder, factor] =
            [self.target, self.remainder, factor].map(|pair| DVec2::from(pair.map(f64::from)));
        let scrolled = snapped((target - self.to_middle) * factor, self.pixel) + self.to_middle;
        Self { target: narrow(scrolled), remainder: narrow((target + remainder) * factor - scrolled), ..*self }
    }
}

impl Frame<'_> {
    /// A node's blended [`Lens`], if it has one.
    pub fn lens(&self, camera: NodeId) -> Option<Lens> {
        self.channel(camera, Lens::CHANNEL).map(Lens::from_picture)
    }

    /// Returns a camera's 2D view for this frame. The view's height in world units is that of the camera's orthographic
    /// lens, or that of the screen if there is no such lens.
    pub fn view_2d(&self, camera: NodeId, screen: Screen2d) -> Result<View2d> {
        let ([width, height], pixel) = (screen.size.map(f64::from), screen.pixel.map(f64::from));
        positive(width, "the screen's width").and(positive(height, "the screen's height"))?;
        positive(pixel.unwrap_or(1.0), "the size of a pixel")?;
        let pose = self.pose(camera).ok_or(Error::StaleNode(camera))?;
        let at = pose.pose.position.truncate();
        let view = self.lens(camera).map(|lens| lens.height()).filter(|&view| view > 0.0).unwrap_or(height);
        let size = DVec2::new(view * width / height, view);
        // On a screen that is an odd number of pixels across, the middle is that of a pixel, and not its corner.
        let to_corner = |size: f64, pixel: f64| if (size / pixel % 2.0 - 1.0).abs() < 1e-3 { 0.5 * pixel } else { 0.0 };
        let half = pixel.map_or(DVec2::ZERO, |pixel| size.map(|size| to_corner(size, pixel)));
        let mut target = snapped(at - half, pixel) + half;
        if let Some(sprite) = screen.followed
            && let (Some(pose), Some(placed)) = (self.pose(sprite), on_grid(self, sprite, pixel))
        {
            // On an axis where the camera keeps up with the sprite, its gap to the sprite is what is snapped.
            // Where it rests, that would make the world shiver instead.
            let gap = at - half - pose.pose.position.truncate();
            target = DVec2::select(self.keeps_up(camera, sprite), placed + snapped(gap, pixel) + half, target);
        }
        let zoom = DVec2::new(height / width, if screen.y_down { 1.0 } else { -1.0 }) * 2.0 / view;
        let rotation = -pose.angle_2d().to_degrees();
        Ok(View2d {
            target: narrow(target),
            zoom: narrow(zoom),
            rotation,
            remainder: narrow(at - target),
            pixel,
            to_middle: half,
        })
    }

    /// The axes on which a camera goes along with a sprite, or would if that moved. Both must be drawn.
    fn keeps_up(&self, camera: NodeId, sprite: NodeId) -> BVec2 {
        let travel = |node| self.step_poses(node).map(|[from, to]| (to.pose.position - from.pose.position).truncate());
        let [own, its] = [camera, sprite].map(|node| travel(node).unwrap_or_default());
        let (own, is_moving_along) = match self.channel(camera, Screen2d::FRAME_TRAVEL).map(DVec2::from) {
            Some(own) => (own, (own * its).cmpgt(DVec2::splat(1e-9))),
            None => (own, (own - its).abs().cmplt(own.abs())),
        };
        let pairs = &self.captured.pairs;
        let is_locked = |axis: usize| {
            let is_rigid = |slot| pairs.heads[locate(slot).0].locked[axis] & locate(slot).1 != 0;
            own[axis] == 0.0 && its[axis] == 0.0 && pairs.chain(camera.slot).any(|at| at == sprite.slot || is_rigid(at))
        };
        is_moving_along | BVec2::new(is_locked(0), is_locked(1))
    }
}
