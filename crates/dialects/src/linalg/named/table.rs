//! The named ops whose loops and body follow from their name.
//!
//! Loops are written as in an einsum, one letter each: the result's letters are the parallel loops, and the rest are
//! reductions. A capital is a sliding window: `H` stands for `h * stride + y * dilation`. See [`super::loops`].

use super::bodies::Body::{self, Apply, Copy, Fold};

pub(super) const CONTRACTIONS: &[(&str, &str)] = &[
    ("linalg.batch_matmul", "bmk,bkn->bmn"),
    ("linalg.batch_matmul_transpose_a", "bkm,bkn->bmn"),
    ("linalg.batch_matmul_transpose_b", "bmk,bnk->bmn"),
    ("linalg.batch_matvec", "bmk,bk->bm"),
    ("linalg.batch_mmt4d", "bmkil,bnkjl->bmnij"),
    ("linalg.batch_reduce_matmul", "bmk,bkn->mn"),
    ("linalg.batch_vecmat", "bk,bkn->bn"),
    ("linalg.dot", "k,k->"),
    ("linalg.matmul", "mk,kn->mn"),
    ("linalg.matmul_transpose_a", "km,kn->mn"),
    ("linalg.matmul_transpose_b", "mk,nk->mn"),
    ("linalg.matvec", "mk,k->m"),
    ("linalg.mmt4d", "mkil,nkjl->mnij"),
    ("linalg.quantized_batch_matmul", "bmk,bkn,,->bmn"),
    ("linalg.quantized_matmul", "mk,kn,,->mn"),
    ("linalg.vecmat", "k,kn->n"),
];

/// These may be given `indexing_maps`, which then have the loops in this order.
pub(super) const REMAPPABLE: &[(&str, &str)] =
    &[("linalg.batch_matmul", "bmnk"), ("linalg.batch_reduce_matmul", "bmnk"), ("linalg.matmul", "mnk")];

pub(super) const CONVOLUTIONS: &[(&str, &str)] = &[
    ("linalg.conv_1d", "W,x->w"),
    ("linalg.conv_1d_ncw_fcw", "ncW,fcx->nfw"),
    ("linalg.conv_1d_nwc_wcf", "nWc,xcf->nwf"),
    ("linalg.conv_2d", "HW,yx->hw"),
    ("linalg.conv_2d_nchw_fchw", "ncHW,fcyx->nfhw"),
    ("linalg.conv_2d_nchw_fchw_q", "ncHW,fcyx,,->nfhw"),
    ("linalg.conv_2d_ngchw_fgchw", "ngcHW,fgcyx->ngfhw"),
    ("linalg.conv_2d_ngchw_gfchw", "ngcHW,gfcyx->ngfhw"),
    ("linalg.conv_2d_ngchw_gfchw_q", "ngcHW,gfcyx,,->ngfhw"),
    ("linalg.conv_2d_nhwc_fhwc", "nHWc,fyxc->nhwf"),
    ("linalg.conv_2d_nhwc_fhwc_q", "nHWc,fyxc,,->nhwf"),
    ("linalg.conv_2d_nhwc_hwcf", "nHWc,yxcf->nhwf"),
    ("linalg.conv_2d_nhwc_hwcf_q", "nHWc,yxcf,,->nhwf"),
    ("linalg.conv_2d_nhwgc_gfhwc", "nHWgc,gfyxc->nhwgf"),
    ("linalg.conv_2d_nhwgc_gfhwc_q", "nHWgc,gfyxc,,->nhwgf"),
    ("linalg.conv_3d", "DHW,zyx->dhw"),
    ("linalg.conv_3d_ncdhw_fcdhw", "ncDHW,fczyx->nfdhw"),
    ("linalg.conv_3d_ndhwc_dhwcf", "nDHWc,zyxcf->ndhwf"),
    ("linalg.conv_3d_ndhwc_dhwcf_q", "nDHWc,zyxcf,,->ndhwf"),
    ("linalg.depthwise_conv_1d_ncw_cw", "ncW,cx->ncw"),
    ("linalg.depthwise_conv_1d_nwc_wc", "nWc,xc->nwc"),
    ("linalg.depthwise_conv_1d_nwc_wcm", "nWc,xcm->nwcm"),
    ("linalg.depthwise_conv_2d_nchw_chw", "ncHW,cyx->nchw"),
    ("linalg.depthwise_conv_2d_nhwc_hwc", "nHWc,yxc->nhwc"),
    ("linalg.depthwise_conv_2d_nhwc_hwc_q", "nHWc,yxc,,->nhwc"),
    ("linalg.depthwise_conv_2d_nhwc_hwcm", "nHWc,yxcm->nhwcm"),
    ("linalg.depthwise_conv_2d_nhwc_hwcm_q", "nHWc,yxcm,,->nhwcm"),
    ("linalg.depthwise_conv_3d_ncdhw_cdhw", "ncDHW,czyx->ncdhw"),
    ("linalg.depthwise_conv_3d_ndhwc_dhwc", "nDHWc,zyxc->ndhwc"),
    ("linalg.depthwise_conv_3d_ndhwc_dhwcm", "nDHWc,zyxcm->ndhwcm"),
];

/// The second input only gives the window's size.
pub(super) const POOLINGS: &[(&str, &str, Body)] = &[
    ("linalg.pooling_nchw_max", "ncHW,yx->nchw", Fold("max_signed")),
    ("linalg.pooling_nchw_sum", "ncHW,yx->nchw", Fold("add")),
    ("linalg.pooling_ncw_max", "ncW,x->ncw", Fold("max_signed")),
    ("linalg.pooling_ncw_sum", "ncW,x->ncw", Fold("add")),
    ("linalg.pooling_ndhwc_max", "nDHWc,zyx->ndhwc", Fold("max_signed")),
    ("linalg.pooling_ndhwc_min", "nDHWc,zyx->ndhwc", Fold("min_signed")),
    ("linalg.pooling_ndhwc_sum", "nDHWc,zyx->ndhwc", Fold("add")),
    ("linalg.pooling_nhwc_max", "nHWc,yx->nhwc", Fold("max_signed")),
    ("linalg.pooling_nhwc_max_unsigned", "nHWc,yx->nhwc", Fold("max_unsigned")),
    ("linalg.pooling_nhwc_min", "nHWc,yx->nhwc", Fold("min_signed")),
    ("linalg.pooling_nhwc_min_unsigned", "nHWc,yx->nhwc", Fold("min_unsigned")),
    ("linalg.pooling_nhwc_sum", "nHWc,yx->nhwc", Fold("add")),
    ("linalg.pooling_nwc_max", "nWc,x->nwc", Fold("max_signed")),
    ("linalg.pooling_nwc_max_unsigned", "nWc,x->nwc", Fold("max_unsigned")),
    ("linalg.pooling_nwc_min", "nWc,x->nwc", Fold("min_signed")),
    ("linalg.pooling_nwc_min_unsigned", "nWc,x->nwc", Fold("min_unsigned")),
    ("linalg.pooling_nwc_sum", "nWc,x->nwc", Fold("add")),
];

/// MLIR has since replaced all but `copy` by `linalg.elementwise`; programs from older exporters have them.
pub(super) const POINTWISE: &[(&str, Body)] = &[
    ("linalg.abs", Apply("abs")),
    ("linalg.add", Apply("add")),
    ("linalg.ceil", Apply("ceil")),
    ("linalg.copy", Copy),
    ("linalg.div", Apply("div")),
    ("linalg.div_unsigned", Apply("div_unsigned")),
    ("linalg.erf", Apply("erf")),
    ("linalg.exp", Apply("exp")),
    ("linalg.floor", Apply("floor")),
    ("linalg.log", Apply("log")),
    ("linalg.max", Apply("max_signed")),
    ("linalg.min", Apply("min_signed")),
    ("linalg.mul", Apply("mul")),
    ("linalg.negf", Apply("negf")),
    ("linalg.powf", Apply("powf")),
    ("linalg.reciprocal", Apply("reciprocal")),
    ("linalg.round", Apply("round")),
    ("linalg.rsqrt", Apply("rsqrt")),
    ("linalg.select", Apply("select")),
    ("linalg.sqrt", Apply("sqrt")),
    ("linalg.square", Apply("square")),
    ("linalg.sub", Apply("sub")),
    ("linalg.tanh", Apply("tanh")),
];
