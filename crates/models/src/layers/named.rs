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
    module.visit(&mut Walk { path: Path::default(), inner: visitor });
}

/// As `Module::map`, with names.
pub fn map_named<M: Module>(module: M, mapper: &mut impl MapNamed) -> M {
    module.map(&mut Walk { path: Path::default(), inner: mapper })
}

/// The steps from the root module to the current one.
#[derive(Default)]
struct Path(Vec<Step>);

struct Step {
    /// It is empty for a step that adds nothing to the name.
    name: String,
    is_index: bool,
}

impl Path {
    /// `container` is burn's word for the parent: `Vec`, `Struct:Linear` or `Enum:Encoder`.
    fn enter(&mut self, name: &str, container: &str) {
        let is_variant = container.starts_with("Enum:");
        if is_variant && let Some(index) = self.0.last_mut().filter(|step| step.is_index) {
            index.name = name.to_snake_case();
        }
        let name = if is_variant { String::new() } else { name.to_owned() };
        self.0.push(Step { name, is_index: container == "Vec" });
    }

    fn exit(&mut self) {
        self.0.pop();
    }

    fn name(&self) -> String {
        let names = self.0.iter().map(|step| step.name.as_str());
        Vec::from_iter(names.filter(|name| !name.is_empty())).join(".")
    }
}

struct Walk<'a, T> {
    path: Path,
    inner: &'a mut T,
}

impl<T: VisitNamed> ModuleVisitor for Walk<'_, T> {
    fn enter_module(&mut self, name: &str, container: &str) {
        self.path.enter(name, container);
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.exit();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        self.inner.visit(&self.path.name(), param);
    }
}

impl<T: MapNamed> ModuleMapper for Walk<'_, T> {
    fn enter_module(&mut self, name: &str, container: &str) {
        self.path.enter(name, container);
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.exit();
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        self.inner.map(&self.path.name(), param)
    }
}
