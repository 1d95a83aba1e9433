/* Growable lists. Integers are kept as i64 and floats as f64, after rounding to the list's type. */

typedef struct tilery_list {
  tilery_object object;
  const char *item_type; /* Null for any. */
  char item_kind;        /* 'I', 'F' or 'r', or 0 for any. */
  int item_bits;
  int32_t length, capacity;
  tilery_value *items;
  struct tilery_list *next_dead;
} tilery_list;

#define TILERY_MAX_LIST_LENGTH (1 << 24)

/* Null unless the reference is to a list. */
TILERY_INLINE tilery_list *tilery_as_list(tilery_ref ref) {
#if defined(__GNUC__)
  __asm__("" : "+r"(ref));
#endif
  return ref && ref->kind == TILERY_LIST ? (tilery_list *)ref : NULL;
}

/* Lists may nest to any depth, so those that die with this one wait in a chain and not on the stack. */
TILERY_INLINE void tilery_list_destroy(tilery_object *object) {
  tilery_list *list = (tilery_list *)object;
  while (list) {
    tilery_list *next = list->next_dead;
    for (int32_t i = 0; i < list->length; i += 1) {
      tilery_ref item = list->items[i].kind == 'r' ? list->items[i].as.ref : NULL;
      tilery_list *inner = tilery_as_list(item);
      if (inner && item->count == 1) {
        inner->next_dead = next;
        next = inner;
      } else {
        tilery_release(item);
      }
    }
    free(list->items);
    free(list);
    list = next;
  }
}

/* The capacity is a hint, which is not taken. */
TILERY_INLINE tilery_ref tilery_vm_list_alloc(tilery_status *status, int32_t capacity, const char *item_type) {
  tilery_list *list = (tilery_list *)calloc(1, sizeof *list);
  (void)capacity;
  if (!list) {
    tilery_raise(status, TILERY_RESOURCE_EXHAUSTED, "there is not enough memory for a list");
    return NULL;
  }
  list->object.kind = TILERY_LIST;
  list->object.type = "!vm.list";
  list->object.count = 1;
  list->object.destroy = tilery_list_destroy;
  list->item_type = item_type;
  if (item_type) {
    int bits = atoi(item_type + 1), is_wide = bits == 32 || bits == 64;
    int is_integer = item_type[0] == 'i' && (is_wide || bits == 8 || bits == 16);
    list->item_kind = is_integer ? 'I' : item_type[0] == 'f' && is_wide ? 'F' : 'r';
    list->item_bits = bits;
  }
  return &list->object;
}

TILERY_INLINE tilery_list *tilery_find_list(tilery_status *status, tilery_ref ref) {
  tilery_list *list = tilery_as_list(ref);
  if (!list) tilery_raise(status, TILERY_INVALID_ARGUMENT, "expected !vm.list, but got null or another type");
  return list;
}

TILERY_INLINE void tilery_vm_list_reserve(tilery_status *status, tilery_ref ref, int32_t capacity) {
  (void)capacity;
  tilery_find_list(status, ref);
}

TILERY_INLINE int32_t tilery_vm_list_size(tilery_status *status, tilery_ref ref) {
  tilery_list *list = tilery_find_list(status, ref);
  return list ? list->length : 0;
}

TILERY_INLINE void tilery_vm_list_resize(tilery_status *status, tilery_ref ref, int32_t length) {
  tilery_list *list = tilery_find_list(status, ref);
  if (!list) return;
  if (length < 0 || length > TILERY_MAX_LIST_LENGTH) {
    tilery_raise(status, TILERY_OUT_OF_RANGE, "a list cannot have that many entries");
    return;
  }
  if (length > list->capacity) {
    int32_t capacity = length > 2 * list->capacity ? length : 2 * list->capacity;
    tilery_value *items = (tilery_value *)realloc(list->items, (size_t)capacity * sizeof *items);
    if (!items) {
      tilery_raise(status, TILERY_RESOURCE_EXHAUSTED, "there is not enough memory for a list");
      return;
    }
    list->items = items;
    list->capacity = capacity;
  }
  while (list->length < length)
    list->items[list->length++] = list->item_kind == 'I'   ? tilery_value_i64(0)
                                  : list->item_kind == 'F' ? tilery_value_f64(0)
                                                           : tilery_value_ref(NULL);
  while (list->length > length)
    if (list->items[--list->length].kind == 'r') tilery_release(list->items[list->length].as.ref);
}

TILERY_INLINE tilery_list *tilery_find_index(tilery_status *status, tilery_ref ref, int32_t index) {
  tilery_list *list = tilery_find_list(status, ref);
  if (!list || (index >= 0 && index < list->length)) return list;
  tilery_raise(status, TILERY_OUT_OF_RANGE, "the index is outside a list");
  return NULL;
}

/* The item, which must be of the kind of `zero`; that is the result of a failure. */
TILERY_INLINE tilery_value tilery_list_get(tilery_status *status, tilery_ref ref, int32_t index, tilery_value zero) {
  tilery_list *list = tilery_find_index(status, ref, index);
  if (list && list->items[index].kind == zero.kind) return list->items[index];
  if (list) tilery_raise(status, TILERY_INVALID_ARGUMENT, "an entry of the list is not of the type asked for");
  return zero;
}

TILERY_INLINE void tilery_list_set(tilery_status *status, tilery_ref ref, int32_t index, tilery_value value) {
  tilery_list *list = tilery_find_index(status, ref, index);
  tilery_value old;
  if (!list) return;
  if (list->item_kind &&
      (list->item_kind != value.kind || (value.kind == 'r' && !tilery_has_type(value.as.ref, list->item_type)))) {
    tilery_raise(status, TILERY_INVALID_ARGUMENT, "a list was given a value of another type");
    return;
  }
  if (value.kind == 'r') {
    tilery_retain(value.as.ref);
  } else if (list->item_kind == 'F' && list->item_bits == 32) {
    value.as.f64 = (float)value.as.f64;
  } else if (list->item_kind == 'I' && list->item_bits < 64) {
    int64_t sign = (int64_t)1 << (list->item_bits - 1);
    value.as.i64 = (value.as.i64 & (sign - 1)) - (value.as.i64 & sign);
  }
  old = list->items[index];
  list->items[index] = value;
  if (old.kind == 'r') tilery_release(old.as.ref);
}

#define TILERY_DEFINE_ITEMS(name, T, wide)                                                                      \
  TILERY_INLINE T tilery_vm_list_get_##name(tilery_status *status, tilery_ref ref, int32_t index) {             \
    return (T)tilery_list_get(status, ref, index, tilery_value_##wide(0)).as.wide;                              \
  }                                                                                                             \
  TILERY_INLINE void tilery_vm_list_set_##name(tilery_status *status, tilery_ref ref, int32_t index, T value) { \
    tilery_list_set(status, ref, index, tilery_value_##wide(value));                                            \
  }
TILERY_DEFINE_ITEMS(i32, int32_t, i64)
TILERY_DEFINE_ITEMS(i64, int64_t, i64)
TILERY_DEFINE_ITEMS(f32, float, f64)
TILERY_DEFINE_ITEMS(f64, double, f64)

/* The list keeps the reference. One of another type reads as null. */
TILERY_INLINE tilery_ref tilery_vm_list_get_ref(tilery_status *status, tilery_ref ref, int32_t index,
                                                const char *type) {
  tilery_ref item = tilery_list_get(status, ref, index, tilery_value_ref(NULL)).as.ref;
  return tilery_has_type(item, type) ? item : NULL;
}

TILERY_INLINE void tilery_vm_list_set_ref(tilery_status *status, tilery_ref ref, int32_t index, tilery_ref value) {
  tilery_list_set(status, ref, index, tilery_value_ref(value));
}
