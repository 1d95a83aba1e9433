//! How `hal.command_buffer.collective` is told what to do.

/// In a half of the parameter of [`Kind::SendRecv`], says that there is no such rank.
pub const NO_RANK: u32 = 0xFFFF;
/// The colour of a rank that joins no part of a split channel.
pub const NO_COLOR: i32 = -1;
/// As the rank or the count of a new channel, leaves it to the launcher.
pub const FROM_LAUNCHER: i32 = -1;

macro_rules! cases {
    ($($(#[$doc:meta])* $name:ident: $($case:ident $word:literal)*;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($case,)* }

        impl $name {
            /// As MLIR spells each case, by its number.
            pub const WORDS: &[&str] = &[$($word,)*];

            pub fn numbered(number: i64) -> Option<Self> {
                [$(Self::$case,)*].get(usize::try_from(number).ok()?).copied()
            }

            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }
    )*};
}

cases! {
    /// The parameter of `SendRecv` has the rank to send to in its low half, and that to receive from in its high half.
    /// That of `Broadcast`, `Reduce`, `Send` and `Recv` is one rank.
    Kind: AllGather "all_gather" AllReduce "all_reduce" AllToAll "all_to_all" Broadcast "broadcast" Reduce "reduce"
        ReduceScatter "reduce_scatter" Send "send" Recv "recv" SendRecv "send_recv";
    Reduction: None "none" Sum "sum" Product "product" Minimum "minimum" Maximum "maximum" Average "average";
    Element: I8 "si8" U8 "ui8" I16 "si16" U16 "ui16" I32 "si32" U32 "ui32" I64 "si64" U64 "ui64"
        F16 "f16" F32 "f32" F64 "f64" BF16 "bf16";
}

impl Kind {
    pub fn reduces(self) -> bool {
        matches!(self, Self::AllReduce | Self::Reduce | Self::ReduceScatter)
    }
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64 | Self::BF16)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub kind: Kind,
    pub reduction: Reduction,
    pub element: Element,
}

impl Operation {
    pub fn code(self) -> u32 {
        u32::from_le_bytes([self.kind as u8, self.reduction as u8, self.element as u8, 0])
    }

    pub fn from_code(code: u32) -> Option<Self> {
        let [kind, reduction, element, _] = code.to_le_bytes().map(i64::from);
        Some(Self {
            kind: Kind::numbered(kind)?,
            reduction: Reduction::numbered(reduction)?,
            element: Element::numbered(element)?,
        })
    }
}
