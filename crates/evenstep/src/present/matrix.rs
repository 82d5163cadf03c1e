//! The matrix that a renderer is given.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat3, DVec3};

/// An affine transform as the top three rows of a 4×4 matrix: 48 bytes, row by row, with the translation in the last
/// column. A point goes to `(dot(rows[0], p), dot(rows[1], p), dot(rows[2], p))`, where `p` is `(x, y, z, 1)`.
///
/// It is `Pod`, so a slice goes to the GPU as it is: as three `vec4` attributes, or in WGSL and GLSL as a `mat3x4`
/// that is multiplied from the left, `vec4(p, 1) * m`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Matrix {
    /// The rows.
    pub rows: [[f32; 4]; 3],
}

impl Matrix {
    /// No entry is drawn larger than this, so that a child that is multiplied by it does not overflow either.
    pub(super) const LARGEST: f32 = 1e18;

    /// The matrix that changes nothing. The default is all zeros, which draws nothing.
    pub const IDENTITY: Self = Self { rows: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]] };

    /// Creates a matrix from the four columns of a 4×4 matrix, as glTF stores them. The last row is ignored.
    pub fn from_columns(columns: [[f32; 4]; 4]) -> Self {
        Self { rows: std::array::from_fn(|row| columns.map(|column| column[row])) }
    }

    /// The matrix that undoes this one, or `None` if it flattens space.
    pub fn inverse(&self) -> Option<Self> {
        let inverse = self.widen().inverse();
        inverse.is_finite().then(|| Self::narrow(&inverse))
    }

    /// The translation, which is the last column.
    pub fn translation(&self) -> [f32; 3] {
        self.rows.map(|row| row[3])
    }

    /// Transforms a point by the matrix.
    pub fn transform_point(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        self.rows.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
    }

    /// The whole 4×4 matrix by columns, as glam's `Mat4::from_cols_array_2d` takes it.
    pub fn to_columns(&self) -> [[f32; 4]; 4] {
        let [x, y, z] = self.rows;
        std::array::from_fn(|column| [x[column], y[column], z[column], if column == 3 { 1.0 } else { 0.0 }])
    }

    pub(super) fn widen(&self) -> DAffine3 {
        let column = |column: usize| DVec3::from_array(self.rows.map(|row| row[column].into()));
        DAffine3::from_cols(column(0), column(1), column(2), column(3))
    }

    /// What has overflowed is drawn finite: NaN as 0, and the rest at the limit.
    pub(super) fn narrow_entry(entry: f64) -> f32 {
        if entry.is_nan() { 0.0 } else { (entry as f32).clamp(-Self::LARGEST, Self::LARGEST) }
    }

    pub(super) fn narrow(affine: &DAffine3) -> Self {
        let columns = affine.to_cols_array_2d();
        Self { rows: std::array::from_fn(|row| columns.map(|column| Self::narrow_entry(column[row]))) }
    }

    /// The view from a camera that is drawn with this matrix. Its scale and shear are left out.
    pub(super) fn view(&self) -> Self {
        let world = self.widen();
        let axes = view_axes(&world).transpose();
        Self::narrow(&DAffine3::from_mat3_translation(axes, -(axes * world.translation)))
    }
}

/// Right, up and back for a camera with this transform in the world.
pub(super) fn view_axes(world: &DAffine3) -> DMat3 {
    let back = world.matrix3.z_axis.normalize_or(DVec3::Z);
    let right = world.matrix3.y_axis.cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
    DMat3::from_cols(right, back.cross(right), back)
}

/// `a * b` does `b` first, as in `view * model`.
impl std::ops::Mul for Matrix {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        let entry = |row: [f32; 4], column: usize| {
            let [x, y, z] = first.rows.map(|first| first[column]);
            row[0] * x + row[1] * y + row[2] * z + if column == 3 { row[3] } else { 0.0 }
        };
        Self { rows: self.rows.map(|row| std::array::from_fn(|column| entry(row, column))) }
    }
}

impl From<Matrix> for mint::ColumnMatrix4<f32> {
    fn from(matrix: Matrix) -> Self {
        matrix.to_columns().into()
    }
}
