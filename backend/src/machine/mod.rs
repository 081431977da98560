//! Machine IR: one type for all targets, each of which adds a table of opcodes.
//!
//! It is SSA with block parameters until registers are allocated. Allocation writes a register
//! beside each virtual one and adds moves, so the checker can compare the two.

pub mod branches;
pub mod frame;
mod operand;
pub mod text;
pub mod verify;

pub use operand::*;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use minicc_mid::analysis::{Cfg, Dominators, Loops};
use minicc_mid::ir::{Block, Function, Kernel, Loc, Slot, SlotData, Symbol, Value};
use smallvec::SmallVec;

pub struct MFunction {
    pub symbol: Symbol,
    pub loc: Loc,
    pub kernel: Option<Kernel>,
    pub is_variadic: bool,
    /// At first these are the IR's blocks, under the same numbers.
    pub blocks: PrimaryMap<Block, MBlock>,
    pub classes: PrimaryMap<VReg, Class>,
    /// A constant is defined nowhere. The allocator runs this instruction wherever it needs one.
    pub constants: SecondaryMap<VReg, Option<Box<MInst>>>,
    pub slots: PrimaryMap<Slot, SlotData>,
    /// For each bank.
    pub spill_words: [u32; 2],
    /// Of the stack arguments that it takes, and the most that it passes.
    pub incoming_bytes: u32,
    pub outgoing_bytes: u32,
    /// Known once the frame is laid out.
    pub frame_bytes: u32,
    pub frame: frame::FrameMap,
    /// Assembly that is emitted as it stands.
    pub texts: Vec<String>,
    /// Which value of the IR each virtual register holds. Kept only for a function that has a journal.
    pub origins: Vec<(Value, VReg)>,
}

#[derive(Default)]
pub struct MBlock {
    pub params: Vec<VReg>,
    pub insts: Vec<MInst>,
    /// The first of two edges is taken if this holds after the last instruction. Without one, that
    /// instruction chooses among the edges itself.
    pub condition: Option<Condition>,
    pub edges: SmallVec<[MEdge; 2]>,
    /// It seldom runs.
    pub is_rare: bool,
    /// No more copies are wanted of the loop around it.
    pub stays_rolled: bool,
    /// On a GPU: lanes may come here at different times, and must wait for each other.
    pub lanes_wait: bool,
    /// On a GPU: this is the header of a loop that lanes may leave in different iterations.
    pub lanes_leave_loop: bool,
    /// On a GPU: this leads out of a loop, but lanes run it in the iteration that they leave.
    pub runs_in_loop: bool,
}

pub struct MEdge {
    pub to: Block,
    pub args: Vec<Part>,
}

impl From<Block> for MEdge {
    fn from(to: Block) -> Self {
        Self { to, args: Vec::new() }
    }
}

/// As the target spells it, and its opposite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Condition(pub &'static str, pub &'static str);

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Condition(self.1, self.0)
    }
}

#[derive(Clone)]
pub struct MInst {
    pub opcode: &'static Opcode,
    /// In the order of the assembly.
    pub operands: Operands,
    pub loc: Loc,
}

pub type Operands = SmallVec<[Operand; 3]>;

pub struct Opcode {
    /// The mnemonic, in capitals.
    pub name: &'static str,
    /// [`CALLS`] and the like, and bits whose meaning the target defines.
    pub traits: u32,
}

/// The trait of an instruction that clobbers all the registers that a callee may.
pub const CALLS: u32 = 1 << 31;
/// It starts to write its result before it has read its operands, so they share no register.
pub const WRITES_EARLY: u32 = 1 << 30;
/// It has a better encoding if its result goes where its last operand was.
pub const ACCUMULATES: u32 = 1 << 29;
/// A call that saves what it would clobber. The allocator adds those registers as implicit operands.
pub const KEEPS_LIVE: u32 = 1 << 28;

/// Declares opcodes, in groups that share their traits, and lists them all as `OPCODES`.
macro_rules! opcodes {
    ($($(#[$doc:meta])* [$traits:expr] $($name:ident)+;)*) => {
        $($crate::machine::opcodes!(@group $traits, $($name)+);)*
        pub static OPCODES: &[&$crate::machine::Opcode] = &[$($(&$name),+),*];
    };
    (@group $traits:expr, $($name:ident)+) => {$(
        pub static $name: $crate::machine::Opcode =
            $crate::machine::Opcode { name: stringify!($name), traits: $traits };
    )+};
}
pub(crate) use opcodes;

opcodes! {
    /// Defines the values that are in registers when the function starts. It emits nothing.
    [0] ENTRY;
    /// Defines its first operand as the others laid side by side. The allocator moves them there.
    [0] COLLECT;
    /// Defines the operands before its last as the parts of that one, which has no other use. They
    /// stay where they are, and from here on each lives and dies by itself.
    [0] SPLIT;
    /// What the allocator adds, each for one word: `to, from`, `register, word` and `register, word`.
    [0] MOVE SPILL RELOAD;
}

impl MInst {
    pub fn new(
        opcode: &'static Opcode,
        operands: impl IntoIterator<Item = Operand>,
        loc: Loc,
    ) -> Self {
        Self { opcode, operands: operands.into_iter().collect(), loc }
    }

    pub fn is(&self, opcode: &Opcode) -> bool {
        std::ptr::eq(self.opcode, opcode)
    }

    /// Whether it is one of the copies that the allocator adds.
    pub fn is_copy(&self) -> bool {
        self.is(&MOVE) || self.is(&SPILL) || self.is(&RELOAD)
    }

    /// Whether it has any of these traits.
    pub fn has(&self, traits: u32) -> bool {
        self.opcode.traits & traits != 0
    }

    pub fn registers(&self) -> impl Iterator<Item = &RegOperand> {
        self.operands.iter().filter_map(Operand::as_register)
    }

    pub fn registers_mut(&mut self) -> impl Iterator<Item = &mut RegOperand> {
        self.operands.iter_mut().filter_map(|operand| match operand {
            Operand::Reg(register) => Some(register),
            _ => None,
        })
    }

    pub fn defs(&self) -> impl Iterator<Item = &RegOperand> {
        self.registers().filter(|operand| operand.is_def)
    }

    pub fn uses(&self) -> impl Iterator<Item = &RegOperand> {
        self.registers().filter(|operand| !operand.is_def)
    }
}

impl MFunction {
    /// A function with as many blocks as `func`, all empty.
    pub fn shaped_like(func: &Function, loc: Loc) -> Self {
        Self {
            symbol: func.symbol,
            loc,
            kernel: func.kernel,
            is_variadic: func.signature.named.is_some(),
            blocks: func.blocks.keys().map(|_| MBlock::default()).collect(),
            classes: PrimaryMap::new(),
            constants: SecondaryMap::new(),
            slots: func.slots.clone(),
            spill_words: [0; 2],
            incoming_bytes: 0,
            outgoing_bytes: 0,
            frame_bytes: 0,
            frame: frame::FrameMap::default(),
            texts: Vec::new(),
            origins: Vec::new(),
        }
    }

    /// All of a new virtual register.
    pub fn new_vreg(&mut self, class: Class) -> Part {
        let vreg = self.classes.push(class);
        self.whole(vreg)
    }

    pub fn whole(&self, vreg: VReg) -> Part {
        Part { vreg, first: 0, class: self.classes[vreg] }
    }

    pub fn cfg(&self) -> Cfg {
        Cfg::new(self.blocks.len(), |block| self.blocks[block].edges.iter().map(|edge| edge.to))
    }

    pub fn clear_unreachable_blocks(&mut self) -> Cfg {
        let cfg = self.cfg();
        for (_, data) in self.blocks.iter_mut().filter(|(block, _)| !cfg.is_reachable(*block)) {
            *data = MBlock::default();
        }
        cfg
    }

    pub fn loops(&self) -> (Cfg, Loops) {
        let cfg = self.cfg();
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        (cfg, loops)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &MInst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    /// The allocated registers of a bank that any instruction names.
    pub fn used_registers(&self, bank: Bank) -> RegSet {
        let operands =
            self.instructions().flat_map(MInst::registers).filter(|it| it.class.bank == bank);
        operands.flat_map(RegOperand::indices).collect()
    }

    /// Replaces each instruction by whatever `expand` pushes for it. With all registers allocated,
    /// the markers and the block parameters have no more use, and are dropped.
    pub fn expand_instructions(&mut self, mut expand: impl FnMut(MInst, &mut Vec<MInst>)) {
        self.expand_instructions_by_block(|_, inst, out| expand(inst, out));
    }

    pub fn expand_instructions_by_block(
        &mut self,
        mut expand: impl FnMut(Block, MInst, &mut Vec<MInst>),
    ) {
        for (name, block) in self.blocks.iter_mut() {
            block.params.clear();
            block.edges.iter_mut().for_each(|edge| edge.args.clear());
            let room = Vec::with_capacity(block.insts.len());
            let old = std::mem::replace(&mut block.insts, room).into_iter();
            old.filter(|inst| !inst.is(&ENTRY) && !inst.is(&COLLECT) && !inst.is(&SPLIT))
                .for_each(|inst| expand(name, inst, &mut block.insts));
        }
    }
}
