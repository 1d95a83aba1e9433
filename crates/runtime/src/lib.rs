//! Loads and runs Tilery modules, with no compiler and no LLVM.
