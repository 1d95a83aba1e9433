//! Internal to Tilery, with no stable API: conversion to the vm dialect and its bytecode.

use tilery_passes::Pass;

/// Every pass and pipeline of this crate.
pub static PASSES: &[&Pass] = &[];
