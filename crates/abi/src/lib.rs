//! Internal to Tilery, with no stable API: what the compiler and the runtime agree on.
