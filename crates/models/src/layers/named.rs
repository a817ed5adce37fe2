//! Walking a module's parameters by name. A name is the path of fields that leads to the parameter,
//! such as `heads.boundary.output.weight`.
//!
//! Stored models hold these names, so they must not depend on how the code is arranged:
//!
//! - An enum in a list is named by its variant, and not by its index: `encoders.cue_words.layer.bias`.
//! - Any other enum adds nothing to the name, so a field can become an enum and keep its names.

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param};
use burn::tensor::Tensor;
use heck::ToSnakeCase;

/// Looks at each parameter. This is a trait because a closure cannot be generic over the rank.
pub trait VisitNamed {
    /// Called in the order of the module's fields.
    fn visit<const D: usize>(&mut self, name: &str, param: &Param<Tensor<D>>);
}

/// Replaces each parameter.
pub trait MapNamed {
    /// Called in the order of the module's fields.
    fn map<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>>;
}

/// As `Module::visit`, with names.
pub fn visit_named(module: &impl Module, visitor: &mut impl VisitNamed) {
    module.visit(&mut Walk { path: Vec::new(), inner: visitor });
}

/// As `Module::map`, with names.
pub fn map_named<M: Module>(module: M, mapper: &mut impl MapNamed) -> M {
    module.map(&mut Walk { path: Vec::new(), inner: mapper })
}

struct Walk<'a, T> {
    /// The steps from the root module to the current one. An empty one adds nothing to the name.
    path: Vec<String>,
    inner: &'a mut T,
}

impl<T> Walk<'_, T> {
    /// `container` is burn's word for the parent: `Vec`, `Struct:Linear` or `Enum:Encoder`.
    fn enter(&mut self, name: &str, container: &str) {
        if !container.starts_with("Enum:") {
            self.path.push(name.to_owned());
            return;
        }
        if let Some(index) = self.path.last_mut().filter(|step| step.parse::<usize>().is_ok()) {
            *index = name.to_snake_case();
        }
        self.path.push(String::new());
    }

    fn name(&self) -> String {
        let steps = self.path.iter().map(String::as_str).filter(|step| !step.is_empty());
        steps.collect::<Vec<_>>().join(".")
    }
}

impl<T: VisitNamed> ModuleVisitor for Walk<'_, T> {
    fn enter_module(&mut self, name: &str, container: &str) {
        self.enter(name, container);
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.inner.visit(&self.name(), param);
    }
}

impl<T: MapNamed> ModuleMapper for Walk<'_, T> {
    fn enter_module(&mut self, name: &str, container: &str) {
        self.enter(name, container);
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        self.inner.map(&self.name(), param)
    }
}
