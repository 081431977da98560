//! Checking a launch against the kernel's parameters, and writing a comment that would pass.

use super::{CommentError, Direction, Element, Launch};
use minicc_mid::ir::Type;

pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// In a block.
    pub max_threads: u32,
}

pub enum Parameter {
    Scalar {
        name: String,
        element: Element,
    },
    /// `element` is the type of the data, if the source tells.
    Pointer {
        name: String,
        element: Option<Element>,
        is_const: bool,
    },
    /// A struct passed by value, which a comment cannot give.
    Aggregate {
        name: String,
    },
}

impl Signature {
    /// A launch comment that fits the kernel, or `None` if none can. Its lengths are guesses.
    pub fn example(&self) -> Option<String> {
        let threads = self.max_threads.min(64);
        let mut text = format!("/* kernel {}\n", self.name);
        text += &format!(" * check grid=1,1,1 block={threads},1,1 n={threads}\n");
        for parameter in &self.parameters {
            text += &match parameter {
                Parameter::Scalar { name, element } => {
                    let value = if element.ty.is_float() { "1.5" } else { "n" };
                    format!(" * arg {name} {element} {value}\n")
                }
                Parameter::Pointer { name, element, is_const } => {
                    let element = element.unwrap_or(Element { ty: Type::I32, signed: false });
                    let direction = if *is_const { "in" } else { "inout" };
                    let fill = if element.ty.is_float() { "uniform(-1,1)" } else { "range(0,n)" };
                    format!(" * arg {name} {direction} {element}[n] {fill}\n")
                }
                Parameter::Aggregate { .. } => return None,
            };
        }
        Some(text + " */")
    }
}

impl Launch {
    /// Checks that the launch fits one of the `kernels`.
    pub fn check(&self, kernels: &[Signature]) -> Result<(), CommentError> {
        let error = |offset, message| {
            Err(CommentError { offset: Some(offset), message, kernel: Some(self.kernel.clone()) })
        };
        let Some(kernel) = kernels.iter().find(|kernel| kernel.name == self.kernel) else {
            return error(
                self.offset,
                format!("there is no __global__ function '{}'", self.kernel),
            );
        };
        let (given, wanted) = (self.arguments.len(), kernel.parameters.len());
        if given != wanted {
            let counts =
                format!("has {wanted} parameter(s), but the comment has {given} 'arg' line(s)");
            return error(self.offset, format!("'{}' {counts}", self.kernel));
        }
        for (argument, parameter) in self.arguments.iter().zip(&kernel.parameters) {
            let problem = match (parameter, argument.direction) {
                (Parameter::Scalar { element, .. }, None) if element.ty == argument.element.ty => {
                    continue;
                }
                (Parameter::Scalar { name, element }, _) => {
                    format!("'{name}' is a scalar of type {element}")
                }
                (Parameter::Pointer { is_const: true, name, .. }, Some(Direction::Out)) => {
                    format!("'{name}' points to const, so its buffer cannot be 'out'")
                }
                (Parameter::Pointer { .. }, Some(_)) => continue,
                (Parameter::Pointer { name, .. }, None) => {
                    format!("'{name}' is a pointer, and needs a buffer")
                }
                (Parameter::Aggregate { name }, _) => {
                    format!(
                        "'{name}' is a struct, which a launch comment cannot give; pass a pointer"
                    )
                }
            };
            return error(argument.offset, format!("the parameter {problem}"));
        }
        let (threads, most) = (self.grid.threads.iter().product::<u32>(), kernel.max_threads);
        if threads > most {
            return error(
                self.offset,
                format!("a block has {threads} threads, but __launch_bounds__ allows {most}"),
            );
        }
        Ok(())
    }
}
