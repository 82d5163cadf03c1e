//! From a camera, or from none, to what the painter needs.

use crate::shapes::{Shadow, View};
use evenstep::{DepthRange, Frame, Lens, NodeId};
use glam::{DMat4, DVec3, Mat4, dvec3};

/// The middle and the radius of what the fixed view takes in.
pub type Extent = (DVec3, f64);

/// What `camera` sees on a screen of this shape. With none it is a fixed view of `extent`.
pub fn view(frame: &Frame<'_>, camera: Option<NodeId>, (middle, radius): Extent, aspect: f64) -> Option<View> {
    // The fixed view shrinks the scene to one size, so that the lens's planes and the fog suit any scene.
    let fixed = || {
        let middle = middle - DVec3::from(frame.origin());
        let shrunk = DMat4::from_scale(DVec3::splat(50.0 / radius)) * DMat4::from_translation(-middle);
        (glam::dcamera::rh::view::look_at_mat4(dvec3(30.0, 45.0, 60.0), DVec3::ZERO, DVec3::Y) * shrunk).as_mat4()
    };
    let view = camera.and_then(|camera| frame.view(camera));
    let view = view.map_or_else(fixed, |view| Mat4::from_cols_array_2d(&view.to_columns()));
    let lens = camera.and_then(|camera| frame.lens(camera)).unwrap_or(Lens::perspective(1.0));
    let projection = Mat4::from_cols_array_2d(&lens.projection(aspect, DepthRange::MinusOneToOne).ok()?);
    Some(View { camera: (projection * view).to_cols_array(), is_flat: lens.fov() == 0.0, shadow: Shadow::default() })
}
