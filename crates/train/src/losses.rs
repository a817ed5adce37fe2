//! A network's losses on one batch, and their sums over an epoch.

use std::collections::BTreeMap;

use burn::tensor::{Device, Tensor};

/// The losses stay on the device, because reading one makes the host wait for a GPU.
pub(crate) struct Losses {
    /// The sum of the heads' losses, which training minimises.
    pub(crate) total: Tensor<1>,
    /// Each head's loss. It is empty for a network with one head, whose loss is the total.
    pub(crate) by_name: BTreeMap<String, Tensor<1>>,
}

impl Losses {
    /// From what `Network::losses` gives. Only the total keeps its gradient.
    pub(crate) fn of(heads: Vec<(&str, Tensor<1>)>) -> Self {
        let mut by_name = BTreeMap::new();
        if heads.len() > 1 {
            for (name, loss) in &heads {
                by_name.insert(name.to_string(), loss.clone().without_autodiff());
            }
        }
        let total = heads.into_iter().map(|(_, loss)| loss).reduce(|sum, loss| sum + loss);
        Self { total: total.expect("a network has a head"), by_name }
    }

    /// The reverse of [`Self::download`].
    pub(crate) fn upload(total: f32, by_name: &BTreeMap<String, f32>, device: &Device) -> Self {
        let scalar = |value: f32| Tensor::full([1], value, device);
        let by_name = by_name.iter().map(|(name, &loss)| (name.clone(), scalar(loss)));
        Self { total: scalar(total), by_name: by_name.collect() }
    }

    /// The total and each head's loss, as numbers.
    pub(crate) fn download(&self) -> (f32, BTreeMap<String, f32>) {
        let by_name =
            self.by_name.iter().map(|(name, loss)| (name.clone(), loss.clone().into_scalar()));
        (self.total.clone().into_scalar(), by_name.collect())
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.total = self.total.clone() + other.total;
        for (name, loss) in other.by_name {
            let sum = match self.by_name.remove(&name) {
                Some(sum) => sum + loss,
                None => loss,
            };
            self.by_name.insert(name, sum);
        }
    }
}
