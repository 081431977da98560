//! What the typed tree forgets and a debugger wants: the blocks, which dissolve into flat lists of
//! statements, and the enumerators, which become numbers.

use crate::name::Name;
use crate::tree::{Object, Storage};
use crate::types::Enum;
use minicc_mid::ir::Loc;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Outline<'a> {
    /// By the function's id: its parameters as they were declared, and its blocks.
    functions: FxHashMap<u32, (Vec<&'a Object<'a>>, Vec<Block<'a>>)>,
    /// Those of the function that is being read, and the innermost one that is open.
    blocks: Vec<Block<'a>>,
    open: Option<usize>,
    enumerators: FxHashMap<*const Enum<'a>, Vec<(Name<'a>, i128)>>,
}

pub struct Block<'a> {
    /// An index among its function's blocks.
    pub parent: Option<usize>,
    pub objects: Vec<&'a Object<'a>>,
    /// Of the expressions and statements that lie directly in it.
    pub locs: Vec<Loc>,
}

impl<'a> Outline<'a> {
    pub fn open_block(&mut self) {
        let parent = self.open.replace(self.blocks.len());
        self.blocks.push(Block { parent, objects: Vec::new(), locs: Vec::new() });
    }

    pub fn close_block(&mut self, declared: impl Iterator<Item = &'a Object<'a>>) {
        let Some(block) = self.open.map(|index| &mut self.blocks[index]) else { return };
        let has_no_linkage =
            |it: &&Object| matches!(it.storage.get(), Storage::Automatic | Storage::Private);
        block.objects.extend(declared.filter(has_no_linkage));
        block.objects.sort_by_key(|object| object.id);
        self.open = block.parent;
    }

    pub fn visit(&mut self, loc: Loc) {
        if let Some(index) = self.open {
            self.blocks[index].locs.push(loc);
        }
    }

    pub fn open_function(&mut self, function: &Object, parameters: &[&'a Object<'a>]) {
        self.blocks.clear();
        self.functions.insert(function.id, (parameters.to_vec(), Vec::new()));
    }

    pub fn close_function(&mut self, function: &Object) {
        self.functions.entry(function.id).or_default().1 = std::mem::take(&mut self.blocks);
    }

    pub fn add_enumerator(&mut self, of: &Enum<'a>, name: Name<'a>, value: i128) {
        self.enumerators.entry(of).or_default().push((name, value));
    }

    /// Its parameters, and its blocks in the order in which they open.
    pub fn function(&self, function: &Object) -> (&[&'a Object<'a>], &[Block<'a>]) {
        self.functions.get(&function.id).map_or((&[], &[]), |it| (&it.0, &it.1))
    }

    pub fn enumerators(&self, of: &Enum<'a>) -> &[(Name<'a>, i128)] {
        self.enumerators.get(&std::ptr::from_ref(of)).map_or(&[], |list| list)
    }
}
