//! Labels (C17 6.8.1), and the guarded regions that no jump may enter.

use super::function::Current;
use super::{Checked, Reported, Sema, Typed};
use crate::diagnostic::Warning;
use crate::name::Name;
use crate::suggestion::suggestion;
use crate::tree::{Guard, Guards, Label, guards_left};
use minicc_mid::ir::Loc;
use std::cell::Cell;

impl<'a> Sema<'a> {
    pub fn guards(&self) -> Guards<'a> {
        self.function.as_ref()?.guards
    }

    /// Starts a guarded region, which lasts to the end of the block.
    pub fn guard(&mut self, what: &'static str, on_exit: Option<Typed<'a>>) {
        if let Some(current) = &mut self.function {
            current.guards = Some(self.arena.alloc(Guard {
                outer: current.guards,
                what,
                loc: self.here,
                on_exit,
            }));
        }
    }

    /// A label in the present guarded region.
    pub fn new_label(&mut self, name: Option<Name<'a>>) -> &'a Label<'a> {
        let (defined_at, first_use, guards) =
            (Cell::new(None), Cell::new(None), Cell::new(self.guards()));
        let label =
            self.arena.alloc(Label { id: self.new_id(), name, defined_at, first_use, guards });
        self.function
            .iter_mut()
            .filter(|_| name.is_some())
            .for_each(|current| current.named_labels.push(label));
        label
    }

    pub fn label_named(&mut self, name: Name<'a>) -> Checked<&'a Label<'a>> {
        let current = self.current()?;
        if let Some(known) = current
            .local_labels
            .iter()
            .rfind(|it| it.name == Some(name))
            .or(current.labels.get(&name))
        {
            return Ok(known);
        }
        let label = self.new_label(Some(name));
        self.current()?.labels.insert(name, label);
        Ok(label)
    }

    pub fn use_label(&mut self, name: Name<'a>, loc: Loc) -> Checked<&'a Label<'a>> {
        self.label_named(name)
            .inspect(|label| label.first_use.set(label.first_use.get().or(Some(loc))))
    }

    /// GNU's `&&label`, which is a small number.
    pub fn label_address(&mut self, name: Name<'a>) -> Checked<Typed<'a>> {
        let label = self.use_label(name, self.here)?;
        let Current { addresses, addressed, .. } = self.current()?;
        let address = *addresses.entry(label.id).or_insert_with(|| {
            addressed.push(label);
            addressed.len() as u64
        });
        Ok(self.constant(self.types.pointer(self.types.void), address))
    }

    pub fn check_labels(&self, current: &Current<'a>) {
        let name_of = |label: &Label<'a>| label.name.map_or("", Name::text);
        for label in current.named_labels.iter().take_while(|_| !self.report.has_stopped()) {
            match (label.defined_at.get(), label.first_use.get()) {
                (None, Some(_)) if label.name.is_some_and(|name| self.lost.contains(&name)) => {}
                (None, Some(used)) => {
                    let hint = suggestion(
                        name_of(label),
                        current.named_labels.iter().map(|it| name_of(it)),
                    );
                    self.report
                        .error(used, format!("use of undeclared label '{}'{hint}", name_of(label)));
                }
                (Some(defined), None) if !self.report.has_errors() => {
                    self.report.warn(
                        Warning::UnusedLabel,
                        defined,
                        format!("unused label '{}'", name_of(label)),
                    );
                }
                _ => {}
            }
        }
        for &(label, from, loc) in current.jumps.iter().filter(|it| it.0.defined_at.get().is_some())
        {
            _ = self.check_jump(from, label.guards.get(), loc);
        }
    }

    /// C17 6.8.6.1p1.
    pub fn check_jump(&self, from: Guards<'a>, to: Guards<'a>, loc: Loc) -> Checked<()> {
        let Some(entered) =
            to.filter(|&to| !guards_left(from, None).any(|guard| std::ptr::eq(guard, to)))
        else {
            return Ok(());
        };
        self.report.error(loc, format!("cannot jump into {}", entered.what));
        self.report.note(entered.loc, "it starts here");
        Err(Reported)
    }
}
