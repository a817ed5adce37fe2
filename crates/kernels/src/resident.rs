//! Constants that stay on a libtorch device from step to step.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use burn::tensor::{Device, Tensor};

use crate::autodiff::is_torch;
use crate::backend::upload;
use crate::cpu::Matrix;

/// How many more floats this process may keep. It starts at 2 GiB, which a small GPU can spare.
static ROOM: AtomicUsize = AtomicUsize::new(512 << 20);

/// A place for one constant, such as a table of word vectors. It starts empty.
#[derive(Default)]
pub struct Resident(OnceLock<Option<Box<Tensor<2>>>>);

impl Resident {
    /// The matrix that `make` gave in the first call, which has this many `values`. It is `None` if
    /// there was no room, and on ndarray, which reads the host's memory anyway.
    pub fn get(
        &self,
        device: &Device,
        values: usize,
        make: impl FnOnce() -> Matrix,
    ) -> Option<Tensor<2>> {
        let take_room = || {
            let take = |room: usize| room.checked_sub(values);
            ROOM.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok()
        };
        let keep = || (is_torch(device) && take_room()).then(|| Box::new(upload(make(), device)));
        self.0.get_or_init(keep).as_deref().cloned()
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        if let Some(Some(kept)) = self.0.get() {
            ROOM.fetch_add(kept.shape().num_elements(), Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Backend;
    use crate::oracle::backends;

    #[test]
    fn only_libtorch_keeps_a_constant_and_only_while_there_is_room_on_every_backend() {
        for backend in backends() {
            let (device, room) = (backend.device().unwrap(), ROOM.load(Ordering::Relaxed));
            let first = Resident::default();
            let kept = first.get(&device, 6, || Matrix::zeros(2, 3)).is_some();
            assert_eq!(kept, backend != Backend::Ndarray);
            assert_eq!(first.get(&device, 6, || unreachable!("it is kept")).is_some(), kept);
            let second = Resident::default().get(&device, room - 5, || unreachable!("no room"));
            assert!(second.is_none());
            drop(first);
            assert_eq!(ROOM.load(Ordering::Relaxed), room);
        }
    }
}
