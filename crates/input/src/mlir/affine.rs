//! The pass that lowers the `affine` dialect.

use tilery_dialects::lowering::lower_affine;
use tilery_passes::Pass;

pub static LOWER_AFFINE: Pass = Pass::new("lower-affine", "Turns affine ops into arith and scf", |ir, root, _| {
    lower_affine(ir, root);
    Ok(())
});
