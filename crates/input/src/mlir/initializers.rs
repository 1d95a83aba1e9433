//! Checks the initializers that a program brings.

use tilery_dialects::globals::check_initialization_order;
use tilery_passes::Pass;

pub static VERIFY_INITIALIZATION_ORDER: Pass = Pass::new(
    "iree-util-verify-initialization-order",
    "Refuses an initializer that reads a global which only a later one stores",
    |ir, root, _| check_initialization_order(ir, root),
);
