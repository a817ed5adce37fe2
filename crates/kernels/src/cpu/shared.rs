//! The floats behind an ndarray tensor.

use std::mem;

use burn_ndarray::{NdArrayTensor, SharedArray};

use super::pool;
use super::view::View;

/// A tensor's values, row by row. The last holder to drop them returns them to the pool.
pub(crate) struct Shared(SharedArray<f32>);

impl Shared {
    pub(crate) fn new(tensor: NdArrayTensor) -> Self {
        let NdArrayTensor::F32(storage) = tensor else { unreachable!("every tensor is f32") };
        let array = storage.into_shared();
        match array.is_standard_layout() {
            true => Self(array),
            false => Self(array.as_standard_layout().into_owned().into_shared()),
        }
    }

    pub(crate) fn values(&self) -> &[f32] {
        self.0.as_slice().expect("the layout is standard")
    }

    /// Copies the values first if another tensor shares them.
    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        self.0.as_slice_mut().expect("the layout is standard")
    }

    pub(crate) fn view(&self) -> View<'_> {
        View::new(self.values(), self.0.shape()[0], self.0.shape()[1])
    }

    pub(crate) fn into_primitive(mut self) -> NdArrayTensor {
        mem::take(&mut self.0).into()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if let Ok(array) = mem::take(&mut self.0).try_into_owned_nocopy() {
            pool::give_back(array.into_raw_vec_and_offset().0);
        }
    }
}
