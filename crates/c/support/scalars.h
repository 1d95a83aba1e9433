/* Scalar instructions. Integers wrap, shift counts are masked, and casts from floats round and then wrap. */

#define TILERY_UNARY(name, R, T, result) \
  TILERY_INLINE R tilery_vm_##name(T a) { return (R)(result); }
#define TILERY_BINARY(name, R, T, result) \
  TILERY_INLINE R tilery_vm_##name(T a, T b) { return (R)(result); }
#define TILERY_SHIFT(name, T, result)                    \
  TILERY_INLINE T tilery_vm_##name(T a, int32_t count) { \
    uint32_t b = (uint32_t)count % (8 * sizeof a);       \
    return (T)(result);                                  \
  }
#define TILERY_DIVISION(name, T, result)                                       \
  TILERY_INLINE T tilery_vm_##name(tilery_status *status, T a, T b) {          \
    if (b != 0) return (T)(result);                                            \
    tilery_raise(status, TILERY_INVALID_ARGUMENT, "integer division by zero"); \
    return 0;                                                                  \
  }

#define TILERY_DEFINE_INTEGER(n, T, U)                                                 \
  TILERY_BINARY(add_##n, T, T, (U)a + (U)b)                                            \
  TILERY_BINARY(sub_##n, T, T, (U)a - (U)b)                                            \
  TILERY_BINARY(mul_##n, T, T, (U)a * (U)b)                                            \
  TILERY_DIVISION(div_##n##_s, T, b == -1 ? 0 - (U)a : (U)(a / b))                     \
  TILERY_DIVISION(div_##n##_u, T, (U)a / (U)b)                                         \
  TILERY_DIVISION(rem_##n##_s, T, b == -1 ? 0 : a % b)                                 \
  TILERY_DIVISION(rem_##n##_u, T, (U)a % (U)b)                                         \
  TILERY_BINARY(min_##n##_s, T, T, b < a ? b : a)                                      \
  TILERY_BINARY(min_##n##_u, T, T, (U)b < (U)a ? b : a)                                \
  TILERY_BINARY(max_##n##_s, T, T, a < b ? b : a)                                      \
  TILERY_BINARY(max_##n##_u, T, T, (U)a < (U)b ? b : a)                                \
  TILERY_BINARY(and_##n, T, T, a & b)                                                  \
  TILERY_BINARY(or_##n, T, T, a | b)                                                   \
  TILERY_BINARY(xor_##n, T, T, a ^ b)                                                  \
  TILERY_UNARY(not_##n, T, T, ~a)                                                      \
  TILERY_UNARY(abs_##n, T, T, a < 0 ? 0 - (U)a : (U)a)                                 \
  TILERY_SHIFT(shl_##n, T, (U)a << b)                                                  \
  TILERY_SHIFT(shr_##n##_s, T, a < 0 ? ~(~a >> b) : a >> b)                            \
  TILERY_SHIFT(shr_##n##_u, T, (U)a >> b)                                              \
  TILERY_BINARY(cmp_eq_##n, int32_t, T, a == b)                                        \
  TILERY_BINARY(cmp_ne_##n, int32_t, T, a != b)                                        \
  TILERY_BINARY(cmp_lt_##n##_s, int32_t, T, a < b)                                     \
  TILERY_BINARY(cmp_lt_##n##_u, int32_t, T, (U)a < (U)b)                               \
  TILERY_UNARY(cmp_nz_##n, int32_t, T, a != 0)                                         \
  TILERY_INLINE T tilery_vm_fma_##n(T a, T b, T c) { return (T)((U)a * (U)b + (U)c); } \
  TILERY_INLINE T tilery_vm_select_##n(int32_t c, T a, T b) { return c ? a : b; }      \
  TILERY_INLINE T tilery_vm_ctlz_##n(T a) {                                            \
    T zeros = 8 * sizeof a;                                                            \
    for (U bits = (U)a; bits != 0; bits >>= 1) zeros -= 1;                             \
    return zeros;                                                                      \
  }
TILERY_DEFINE_INTEGER(i32, int32_t, uint32_t)
TILERY_DEFINE_INTEGER(i64, int64_t, uint64_t)

TILERY_UNARY(trunc_i32_i8, int32_t, int32_t, a & 0xFF)
TILERY_UNARY(trunc_i32_i16, int32_t, int32_t, a & 0xFFFF)
TILERY_UNARY(trunc_i64_i32, int32_t, int64_t, (uint32_t)a)
TILERY_UNARY(ext_i8_i32_u, int32_t, int32_t, a & 0xFF)
TILERY_UNARY(ext_i16_i32_u, int32_t, int32_t, a & 0xFFFF)
TILERY_UNARY(ext_i8_i32_s, int32_t, int32_t, (a & 0x7F) - (a & 0x80))
TILERY_UNARY(ext_i16_i32_s, int32_t, int32_t, (a & 0x7FFF) - (a & 0x8000))
TILERY_UNARY(ext_i32_i64_s, int64_t, int32_t, a)
TILERY_UNARY(ext_i32_i64_u, int64_t, int32_t, (uint32_t)a)
TILERY_UNARY(trunc_f64_f32, float, double, a)
TILERY_UNARY(ext_f32_f64, double, float, a)

#define TILERY_BITCAST(name, R, T)        \
  TILERY_INLINE R tilery_vm_##name(T a) { \
    R result;                             \
    memcpy(&result, &a, sizeof result);   \
    return result;                        \
  }
TILERY_BITCAST(bitcast_i32_f32, float, int32_t)
TILERY_BITCAST(bitcast_f32_i32, int32_t, float)
TILERY_BITCAST(bitcast_i64_f64, double, int64_t)
TILERY_BITCAST(bitcast_f64_i64, int64_t, double)

/* Rounds half away from zero. A NaN, and a number that does not fit, give the least i64. */
TILERY_INLINE int64_t tilery_round_signed(double a) {
  return fabs(a) < 9223372036854775808.0 ? (int64_t)round(a) : INT64_MIN;
}

TILERY_INLINE uint64_t tilery_round_unsigned(double a) {
  return a >= 9223372036854775808.0 && a < 18446744073709551616.0 ? (uint64_t)a : (uint64_t)tilery_round_signed(a);
}

#define TILERY_CASTS(n, T, integer, S, I, rounded) \
  TILERY_UNARY(cast_##integer##_##n, T, S, (I)a)   \
  TILERY_UNARY(cast_##n##_##integer, S, T, (I)rounded(a))

/* Functions of f32 are computed in f64. The product is volatile so that no compiler fuses it with a sum. */
#define TILERY_DEFINE_FLOAT(n, T, f)                                                       \
  TILERY_BINARY(add_##n, T, T, a + b)                                                      \
  TILERY_BINARY(sub_##n, T, T, a - b)                                                      \
  TILERY_INLINE T tilery_vm_mul_##n(T a, T b) {                                            \
    volatile T product = a * b;                                                            \
    return product;                                                                        \
  }                                                                                        \
  TILERY_INLINE T tilery_vm_fma_##n(T a, T b, T c) { return tilery_vm_mul_##n(a, b) + c; } \
  TILERY_INLINE T tilery_vm_select_##n(int32_t c, T a, T b) { return c ? a : b; }          \
  TILERY_BINARY(div_##n, T, T, a / b)                                                      \
  TILERY_BINARY(rem_##n, T, T, remainder##f(a, b))                                         \
  TILERY_BINARY(min_##n, T, T, b < a ? b : a)                                              \
  TILERY_BINARY(max_##n, T, T, a < b ? b : a)                                              \
  TILERY_BINARY(atan2_##n, T, T, atan2((double)a, (double)b))                              \
  TILERY_BINARY(pow_##n, T, T, pow((double)a, (double)b))                                  \
  TILERY_UNARY(abs_##n, T, T, fabs##f(a))                                                  \
  TILERY_UNARY(neg_##n, T, T, -a)                                                          \
  TILERY_UNARY(ceil_##n, T, T, ceil##f(a))                                                 \
  TILERY_UNARY(floor_##n, T, T, floor##f(a))                                               \
  TILERY_UNARY(round_##n, T, T, round##f(a))                                               \
  TILERY_UNARY(round_##n##_even, T, T, a == -0.5 ? 0 : nearbyint##f(a))                    \
  TILERY_UNARY(sqrt_##n, T, T, sqrt##f(a))                                                 \
  TILERY_UNARY(rsqrt_##n, T, T, 1 / sqrt##f(a))                                            \
  TILERY_UNARY(atan_##n, T, T, atan((double)a))                                            \
  TILERY_UNARY(cos_##n, T, T, cos((double)a))                                              \
  TILERY_UNARY(sin_##n, T, T, sin((double)a))                                              \
  TILERY_UNARY(exp_##n, T, T, exp((double)a))                                              \
  TILERY_UNARY(exp2_##n, T, T, exp2((double)a))                                            \
  TILERY_UNARY(expm1_##n, T, T, expm1((double)a))                                          \
  TILERY_UNARY(log_##n, T, T, log((double)a))                                              \
  TILERY_UNARY(log10_##n, T, T, log10((double)a))                                          \
  TILERY_UNARY(log1p_##n, T, T, log1p((double)a))                                          \
  TILERY_UNARY(log2_##n, T, T, log2((double)a))                                            \
  TILERY_UNARY(tanh_##n, T, T, tanh((double)a))                                            \
  TILERY_UNARY(erf_##n, T, T, erf((double)a))                                              \
  TILERY_UNARY(cmp_nan_##n, int32_t, T, a != a)                                            \
  TILERY_BINARY(cmp_eq_##n##_o, int32_t, T, a == b)                                        \
  TILERY_BINARY(cmp_eq_##n##_u, int32_t, T, !(a < b || a > b))                             \
  TILERY_BINARY(cmp_ne_##n##_o, int32_t, T, a != b)                                        \
  TILERY_BINARY(cmp_ne_##n##_u, int32_t, T, a != b)                                        \
  TILERY_BINARY(cmp_lt_##n##_o, int32_t, T, a < b)                                         \
  TILERY_BINARY(cmp_lt_##n##_u, int32_t, T, !(a >= b))                                     \
  TILERY_BINARY(cmp_lte_##n##_o, int32_t, T, a <= b)                                       \
  TILERY_BINARY(cmp_lte_##n##_u, int32_t, T, !(a > b))                                     \
  TILERY_CASTS(n, T, si32, int32_t, int32_t, tilery_round_signed)                          \
  TILERY_CASTS(n, T, ui32, int32_t, uint32_t, tilery_round_signed)                         \
  TILERY_CASTS(n, T, si64, int64_t, int64_t, tilery_round_signed)                          \
  TILERY_CASTS(n, T, ui64, int64_t, uint64_t, tilery_round_unsigned)
TILERY_DEFINE_FLOAT(f32, float, f)
TILERY_DEFINE_FLOAT(f64, double, )
