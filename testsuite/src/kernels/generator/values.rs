//! A random kernel's expressions, drawn so that some are uniform and some differ between lanes.

use super::{Feature, Writer, variable};
use crate::generate::expression::{Expressions, Variable};
use crate::generate::scalar::Scalar;

impl Writer {
    /// To `LENGTH` words of the thread's own.
    pub(super) fn pointer(&mut self) -> String {
        if !self.has(Feature::MixedPointers) {
            return "own".to_owned();
        }
        let mut arrays = self.scope.own_arrays.clone();
        arrays.retain(|array| ["own", "spare", "local", "tile[tid]"].contains(&&*array.name));
        format!(
            "({} ? {} : {})",
            self.condition(),
            self.rng.pick(&arrays).name,
            self.rng.pick(&arrays).name
        )
    }

    fn uniform_variables(&mut self) -> Vec<Variable> {
        let counters =
            (0..self.scope.loops).map(|depth| variable(format!("i{depth}"), Scalar::UNSIGNED));
        let mut variables: Vec<_> = counters.chain(self.scope.constants.clone()).collect();
        let Variable { name, ty } = self.rng.pick(&self.scope.tables);
        let index = self.rng.pick(&["3", "i0 % LENGTH", "i1 % LENGTH"]);
        variables.push(variable(format!("{name}[{index}]"), ty));
        variables.extend(self.scope.uniform.iter().take(8).cloned());
        variables
    }

    pub(super) fn uniform_value(&mut self, ty: Scalar, depth: u32) -> String {
        Expressions { variables: &self.uniform_variables(), rng: &mut self.rng }.value(ty, depth)
    }

    fn variables(&mut self) -> Vec<Variable> {
        let uniform = self.uniform_variables();
        let mut variables: Vec<_> = (0..2).map(|_| self.rng.pick(&uniform)).collect();
        variables.extend((0..4).map(|_| self.rng.pick(&self.scope.varying)));
        let index = self.rng.pick(&["(u32)hash % LENGTH", "(hash >> 40) % LENGTH", "2"]);
        for Variable { name, ty } in
            [self.rng.pick(&self.scope.tables), self.rng.pick(&self.scope.own_arrays)]
        {
            variables.push(variable(format!("{name}[{index}]"), ty));
        }
        if self.has(Feature::MixedPointers) && self.scope.function.is_none() {
            variables.push(variable("(hash & 64 ? spare : tile[tid])[1]", Scalar::UNSIGNED));
        }
        variables
    }

    pub(super) fn value(&mut self, ty: Scalar, depth: u32) -> String {
        Expressions { variables: &self.variables(), rng: &mut self.rng }.value(ty, depth)
    }

    /// An unsigned value to choose by. Random expressions are too often the same in every lane, so
    /// most selectors take in the thread's hash.
    pub(super) fn selector(&mut self) -> String {
        match self.rng.below(4) {
            0 => self.uniform_value(Scalar::UNSIGNED, 1),
            1 => self.value(Scalar::UNSIGNED, 1),
            _ => format!(
                "((u32)(hash >> {}) + {})",
                self.rng.below(40),
                self.value(Scalar::UNSIGNED, 0)
            ),
        }
    }

    pub(super) fn condition(&mut self) -> String {
        match self.rng.below(5) {
            0 => Expressions { variables: &self.uniform_variables(), rng: &mut self.rng }
                .condition(1),
            1 | 2 => Expressions { variables: &self.variables(), rng: &mut self.rng }.condition(1),
            _ => format!("({} % {} == 1)", self.selector(), self.rng.pick(&[2, 3, 4, 50])),
        }
    }
}
