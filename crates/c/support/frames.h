/* For generated code: failures, the references that a frame owns, and the state. */

TILERY_INLINE void tilery_raise(tilery_status *status, int32_t code, const char *message) {
  *status = tilery_failure(code, message);
}

/* The innermost location stays. */
TILERY_INLINE int tilery_failed(tilery_status *status, const char *location) {
  if (status->code == TILERY_OK) return 0;
  if (!status->message) status->message = "an import failed";
  if (!status->location) status->location = location;
  return 1;
}

TILERY_INLINE int tilery_call_failed(tilery_status *status, tilery_status outcome, const char *location) {
  if (outcome.code != TILERY_OK) *status = outcome;
  return tilery_failed(status, location);
}

TILERY_INLINE void tilery_fail_at(tilery_status *status, int32_t code, const char *message, const char *location) {
  tilery_raise(status, code, message);
  status->location = location;
}

TILERY_INLINE size_t tilery_take_stack(tilery_status *status, size_t left, size_t frame) {
  if (left >= frame) return left - frame;
  tilery_raise(status, TILERY_RESOURCE_EXHAUSTED, "its calls nest too deeply");
  return 0;
}

TILERY_INLINE void tilery_adopt(tilery_ref *slots, int32_t slot, tilery_ref owned) {
  tilery_ref old = slots[slot];
  slots[slot] = owned;
  tilery_release(old);
}

TILERY_INLINE void tilery_hold(tilery_ref *slots, int32_t slot, tilery_ref borrowed) {
  tilery_adopt(slots, slot, tilery_retain(borrowed));
}

TILERY_INLINE void tilery_drop(tilery_ref *slots, int32_t slot) { tilery_adopt(slots, slot, NULL); }

TILERY_INLINE void tilery_clear_slots(tilery_ref *slots, int32_t count) {
  while (count > 0) slots[--count] = NULL;
}

TILERY_INLINE void tilery_drop_slots(tilery_ref *slots, int32_t count) {
  while (count > 0) tilery_drop(slots, --count);
}

/* Null has every type, and `type` is null for any. */
TILERY_INLINE int tilery_has_type(tilery_ref ref, const char *type) {
  return !ref || !type || (ref->type && strcmp(ref->type, type) == 0);
}

TILERY_INLINE tilery_ref tilery_vm_cast_any_ref(tilery_status *status, tilery_ref ref, const char *type) {
  if (!tilery_has_type(ref, type)) tilery_raise(status, TILERY_INVALID_ARGUMENT, "a reference has another type");
  return ref;
}

TILERY_INLINE tilery_ref tilery_vm_select_ref(int32_t c, tilery_ref a, tilery_ref b) { return c ? a : b; }
TILERY_INLINE int32_t tilery_vm_cmp_eq_ref(tilery_ref a, tilery_ref b) { return a == b; }
TILERY_INLINE int32_t tilery_vm_cmp_ne_ref(tilery_ref a, tilery_ref b) { return a != b; }
TILERY_INLINE int32_t tilery_vm_cmp_nz_ref(tilery_ref a) { return a != NULL; }
TILERY_INLINE int tilery_is_true(int32_t condition) { return condition != 0; }

TILERY_INLINE void tilery_report(const tilery_options *options, int kind, const char *location, const char *text,
                                 size_t value_count, const tilery_value *values) {
  tilery_event event;
  event.kind = kind;
  event.location = location;
  event.text = text;
  event.value_count = value_count;
  event.values = values;
  if (options->on_event) options->on_event(options->user, &event);
}

/* Each module has its own type of state, so these are macros. */
#define TILERY_NUMBERS(state) ((state)->numbers)
#define TILERY_REFS(state) ((state)->refs)
#define TILERY_OPTIONS(state) (&(state)->setup.options)
#define TILERY_SETUP(state, member) ((state)->setup.member)
#define TILERY_IS_RESOLVED(state, import) ((state)->setup.import != NULL)
#define TILERY_CALL_OPTIONAL(state, import, ...)              \
  ((state)->setup.import ? (state)->setup.import(__VA_ARGS__) \
                         : tilery_failure(TILERY_NOT_FOUND, "the optional import " #import " is missing"))
#define TILERY_STACK_BYTES(state) \
  ((state)->setup.options.stack_bytes ? (state)->setup.options.stack_bytes : TILERY_DEFAULT_STACK_BYTES)
#define TILERY_RESET(state, given) \
  tilery_reset(state, sizeof *(state), &(state)->setup, given, sizeof (state)->setup)

/* The setup is the state's first member, and `given` may be that very one. */
TILERY_INLINE void tilery_reset(void *state, size_t size, void *setup, const void *given, size_t setup_size) {
  if (given) memmove(setup, given, setup_size);
  else memset(setup, 0, setup_size);
  memset((char *)state + setup_size, 0, size - setup_size);
}

TILERY_INLINE int tilery_has_global(tilery_status *status, int32_t at, int32_t size, int32_t total) {
  if (at >= 0 && at <= total - size) return 1;
  tilery_raise(status, TILERY_OUT_OF_RANGE, "a pointer to a global is out of range");
  return 0;
}

#define TILERY_DEFINE_GLOBALS(name, T)                                                                              \
  TILERY_INLINE T tilery_vm_global_load_##name(const uint8_t *numbers, int32_t at) {                                \
    T value;                                                                                                        \
    memcpy(&value, numbers + at, sizeof value);                                                                     \
    return value;                                                                                                   \
  }                                                                                                                 \
  TILERY_INLINE void tilery_vm_global_store_##name(uint8_t *numbers, int32_t at, T value) {                         \
    memcpy(numbers + at, &value, sizeof value);                                                                     \
  }                                                                                                                 \
  TILERY_INLINE T tilery_vm_global_load_indirect_##name(tilery_status *status, const uint8_t *numbers,              \
                                                        int32_t total, int32_t at) {                                \
    return tilery_has_global(status, at, sizeof(T), total) ? tilery_vm_global_load_##name(numbers, at) : 0;         \
  }                                                                                                                 \
  TILERY_INLINE void tilery_vm_global_store_indirect_##name(tilery_status *status, uint8_t *numbers, int32_t total, \
                                                            T value, int32_t at) {                                  \
    if (tilery_has_global(status, at, sizeof(T), total)) tilery_vm_global_store_##name(numbers, at, value);         \
  }
TILERY_DEFINE_GLOBALS(i32, int32_t)
TILERY_DEFINE_GLOBALS(i64, int64_t)
TILERY_DEFINE_GLOBALS(f32, float)
TILERY_DEFINE_GLOBALS(f64, double)

TILERY_INLINE tilery_ref tilery_vm_global_load_ref(tilery_ref *refs, int32_t at) { return refs[at]; }

TILERY_INLINE void tilery_vm_global_store_ref(tilery_ref *refs, int32_t at, tilery_ref value) {
  tilery_hold(refs, at, value);
}

TILERY_INLINE tilery_ref tilery_vm_global_load_indirect_ref(tilery_status *status, tilery_ref *refs, int32_t total,
                                                            int32_t at) {
  return tilery_has_global(status, at, 1, total) ? refs[at] : NULL;
}

TILERY_INLINE void tilery_vm_global_store_indirect_ref(tilery_status *status, tilery_ref *refs, int32_t total,
                                                       tilery_ref value, int32_t at) {
  if (tilery_has_global(status, at, 1, total)) tilery_hold(refs, at, value);
}
