/* Statuses, events and counted references: what a program shares with its modules. */

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__GNUC__)
#define TILERY_INLINE static inline __attribute__((unused))
#define TILERY_ALIGNED(bytes) __attribute__((aligned(bytes)))
#else
#define TILERY_INLINE static inline
#define TILERY_ALIGNED(bytes)
#endif

enum {
  TILERY_OK = 0,
  TILERY_UNKNOWN = 2,
  TILERY_INVALID_ARGUMENT = 3,
  TILERY_NOT_FOUND = 5,
  TILERY_PERMISSION_DENIED = 7,
  TILERY_RESOURCE_EXHAUSTED = 8,
  TILERY_FAILED_PRECONDITION = 9, /* An assertion or a check of sizes. */
  TILERY_OUT_OF_RANGE = 11
};

/* The texts are static, and never null in a failure that a module returns. */
typedef struct tilery_status {
  int32_t code;
  const char *message;
  const char *location;
} tilery_status;

TILERY_INLINE tilery_status tilery_ok(void) {
  tilery_status status = {TILERY_OK, NULL, NULL};
  return status;
}

TILERY_INLINE tilery_status tilery_failure(int32_t code, const char *message) {
  tilery_status status = {TILERY_UNKNOWN, NULL, NULL};
  if (code != TILERY_OK) status.code = code;
  status.message = message;
  return status;
}

TILERY_INLINE int tilery_is_failure(tilery_status status) { return status.code != TILERY_OK; }

enum { TILERY_HOST_OBJECT, TILERY_BUFFER, TILERY_LIST };

/* The first member of whatever a reference points to. Without `destroy` it is neither counted nor written to. */
typedef struct tilery_object {
  int kind;
  const char *type; /* As MLIR spells it, up to any '<'. */
  size_t count;
  void (*destroy)(struct tilery_object *object);
} tilery_object;

typedef tilery_object *tilery_ref;

TILERY_INLINE tilery_ref tilery_retain(tilery_ref ref) {
  if (ref && ref->destroy) ref->count += 1;
  return ref;
}

TILERY_INLINE void tilery_release(tilery_ref ref) {
  if (ref && ref->destroy && --ref->count == 0) ref->destroy(ref);
}

/* `kind` is 'i' for i32, 'I' for i64, 'f' for f32, 'F' for f64 and 'r' for a reference. */
typedef struct tilery_value {
  char kind;
  union {
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
    tilery_ref ref;
  } as;
} tilery_value;

#define TILERY_DEFINE_VALUE(name, T, letter)                \
  TILERY_INLINE tilery_value tilery_value_##name(T given) { \
    tilery_value value;                                     \
    value.kind = letter;                                    \
    value.as.i64 = 0;                                       \
    value.as.name = given;                                  \
    return value;                                           \
  }
TILERY_DEFINE_VALUE(i32, int32_t, 'i')
TILERY_DEFINE_VALUE(i64, int64_t, 'I')
TILERY_DEFINE_VALUE(f32, float, 'f')
TILERY_DEFINE_VALUE(f64, double, 'F')
TILERY_DEFINE_VALUE(ref, tilery_ref, 'r')

enum { TILERY_TRACE, TILERY_PRINT, TILERY_BREAK, TILERY_YIELD };

typedef struct tilery_event {
  int kind;
  const char *location;
  const char *text;
  size_t value_count;
  const tilery_value *values;
} tilery_event;

/* Zeros stand for the defaults. */
typedef struct tilery_options {
  /* Hears of each trace, print, break and yield. The module goes on when it returns. */
  void (*on_event)(void *user, const tilery_event *event);
  void *user;
  /* How much stack recursive functions may take, by the compiler's estimate of their frames. */
  size_t stack_bytes;
} tilery_options;

#define TILERY_DEFAULT_STACK_BYTES ((size_t)1 << 21)
