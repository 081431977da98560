//! Finds reads of uninitialized variables, with no analysis of its own.
//!
//! A declaration with no initializer writes a marker. Building SSA then shows which reads see it.

use super::builder::Builder;
use super::place::Place;
use crate::diagnostic::{Reporter, Warning};
use crate::tree::{Expr, ExprKind, Object};
use minicc_mid::analysis::{Cfg, Dominators};
use minicc_mid::ir::{Block, Exit, Function, Inst, Loc, Value};
use minicc_mid::ssa;
use rustc_hash::FxHashMap;

/// How far to follow jumps, and how many edges to look at, for each read.
const MAX_STEPS: usize = 64;

#[derive(Default)]
pub struct Reads<'a> {
    markers: FxHashMap<u32, Value>,
    log: Vec<(&'a Object<'a>, Value, Block, Loc)>,
}

impl<'a> Builder<'_, 'a> {
    /// Writing something also keeps a loop's last value from seeming live around the loop.
    pub fn leave_uninitialized(&mut self, object: &'a Object<'a>) {
        let Place::Variable(variable) = self.local(object) else { return };
        let ty = self.ir(object.ty.get());
        let value = match &mut self.reads {
            Some(reads) => *reads.markers.entry(object.id).or_insert(self.func.create(
                Inst::Param,
                ty,
                self.loc,
            )),
            None => self.func.bits(ty, 0),
        };
        self.ssa.write(self.block, variable, value);
    }

    pub fn read_logged(&mut self, place: Place, source: &Expr<'a>) -> Value {
        let value = self.read(place, source.ty);
        if let (Some(reads), ExprKind::Object(object)) = (&mut self.reads, source.kind)
            && reads.markers.contains_key(&object.id)
        {
            reads.log.push((object, value, self.block, source.loc));
        }
        self.read_home(place, value)
    }
}

impl Reads<'_> {
    /// Warns once of each variable, and then turns the markers into zeros.
    pub fn check(self, func: &mut Function, report: &Reporter) {
        if self.markers.is_empty() {
            return;
        }
        let (cfg, incoming) = (Cfg::of(func), ssa::incoming_edges(func));
        let dominators = Dominators::new(&cfg);
        let (params, mut unreported) = (func.param_places(), self.markers.clone());
        for &(object, value, block, loc) in self.log.iter().filter(|read| cfg.is_reachable(read.2))
        {
            let (Some(&marker), value) = (unreported.get(&object.id), func.resolve(value)) else {
                continue;
            };
            let verdict = match params.get(&value) {
                _ if value == marker => "is",
                Some(&(join, index)) if incoming[join].len() <= MAX_STEPS => {
                    let brings_marker = |&&(from, edge): &&(Block, u32)| {
                        func.blocks[from].terminator.edges[edge as usize].args[index] == marker
                    };
                    let (bare, assigned): (Vec<&(Block, u32)>, Vec<_>) =
                        incoming[join].iter().partition(brings_marker);
                    match bare.is_empty() {
                        false
                            if assigned.iter().all(|edge| dominators.dominates(block, edge.0)) =>
                        {
                            "is"
                        }
                        false if leads_straight_to(func, join, block) => "may be",
                        _ => continue,
                    }
                }
                _ => continue,
            };
            report.warn(
                Warning::Uninitialized,
                loc,
                format!("variable '{}' {verdict} uninitialized here", object.text()),
            );
            report.note(object.loc.get(), "it is declared here");
            unreported.remove(&object.id);
        }
        let mut markers: Vec<_> = self.markers.into_values().collect();
        markers.sort();
        for marker in markers {
            let zero = func.bits(func.ty(marker), 0);
            func.replace(marker, zero);
        }
        func.resolve_aliases();
        ssa::remove_redundant_params(func);
    }
}

/// A read behind a further test may be guarded by it, and is given the benefit of the doubt.
fn leads_straight_to(func: &Function, from: Block, to: Block) -> bool {
    let only_successor = |block: &Block| {
        let terminator = &func.blocks[*block].terminator;
        terminator.successors().next().filter(|_| terminator.kind == Exit::Jump)
    };
    std::iter::successors(Some(from), only_successor).take(MAX_STEPS).any(|block| block == to)
}
