//! Between Bevy's single precision and evenstep's double.

use bevy_math::{Affine3A, DQuat, DVec3, Mat4, Vec3, Vec3A, Vec4};
use bevy_transform::prelude::*;

pub fn wide(vector: Vec3) -> [f64; 3] {
    vector.as_dvec3().to_array()
}

pub fn widen(transform: &Transform) -> evenstep::Transform {
    evenstep::Transform::at(wide(transform.translation))
        .with_rotation(transform.rotation.as_dquat().to_array())
        .with_scale(wide(transform.scale))
}

pub fn narrow(transform: evenstep::Transform) -> Transform {
    Transform {
        translation: DVec3::from(transform.position()).as_vec3(),
        rotation: DQuat::from_array(transform.rotation()).as_quat(),
        scale: DVec3::from(transform.scale()).as_vec3(),
    }
}

#[inline(always)]
pub fn affine(matrix: &evenstep::Matrix) -> Affine3A {
    let [x, y, z] = matrix.rows.map(Vec4::from_array);
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(x, y, z, Vec4::W).transpose();
    let column = Vec3A::from_vec4;
    Affine3A::from_cols(column(x_axis), column(y_axis), column(z_axis), column(w_axis))
}
