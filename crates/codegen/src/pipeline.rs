//! The ways to lower a kernel, which selection names in `translation_info`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pipeline {
    /// Scalar loops in one workgroup. Right for any kernel.
    Plain,
    /// Loops over the result, one of them on vectors. The root's `lowering_config` has two levels: the size of a
    /// workgroup along each loop, where 0 is the whole loop and puts it innermost, and the vector sizes. The
    /// second level of any other reduction gives the vector size of its own loops.
    Vector,
    /// A register-tiled contraction, whose `lowering_config` has three levels: a workgroup's rows and columns,
    /// the blocks of the reduction loops, and the register tile with the unrolling of the last reduction loop.
    /// The loops over rows count as one, whose sizes stand at the last of them.
    Contraction,
    /// Attention with a running softmax. The last contraction's `lowering_config` has three levels: a workgroup's
    /// queries, a block of keys, and a register tile's queries and keys.
    Attention,
    /// A Winograd transform, whose `lowering_config` has two levels, each for the batch, the rows and columns of
    /// tiles and the channels: a workgroup's share, and the vector size.
    Winograd,
    /// A scatter, sort, top-k or scan, whose `lowering_config` has two levels by axis of its results: a workgroup's
    /// share of the rows, or of a scatter's window, and the vector size.
    Sequential,
}

impl Pipeline {
    pub const ALL: [Self; 6] =
        [Self::Plain, Self::Vector, Self::Contraction, Self::Attention, Self::Winograd, Self::Sequential];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "Default",
            Self::Vector => "DoubleTilingExpert",
            Self::Contraction => "Mmt4dTilingExpert",
            Self::Attention => tilery_dialects::iree_codegen::ATTENTION_PIPELINE,
            Self::Sequential => "SequentialRows",
            Self::Winograd => "WinogradTileAndVectorize",
        }
    }
}
