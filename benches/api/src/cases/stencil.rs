//! Another crate's own producers: ndarray, on whichever `rayon` the build gives it.

use ndarray::{Array2, ArrayView2, Zip};

use crate::Case;
use crate::inputs::floats;

/// A square of about `len` cells, and a copy with a border around it.
fn grids(len: usize) -> (Array2<f32>, Array2<f32>) {
    let side = len.isqrt();
    let bordered = Array2::from_shape_vec((side + 2, side + 2), floats((side + 2).pow(2)));
    (Array2::zeros((side, side)), bordered.expect("the shape matches the length"))
}

fn laplacian(out: &mut f32, around: ArrayView2<'_, f32>) {
    *out = around[[0, 1]] + around[[1, 0]] + around[[1, 2]] + around[[2, 1]] - 4.0 * around[[1, 1]];
}

pub(super) fn cases() -> Vec<Case> {
    vec![Case::new(
        "ndarray/stencil",
        grids,
        |(out, grid)| Zip::from(out).and(grid.windows((3, 3))).for_each(laplacian),
        |(out, grid)| Zip::from(out).and(grid.windows((3, 3))).par_for_each(laplacian),
    )]
}
