//! The module `tilery._native` of the Python package.
