/* Buffers of bytes. Loads, stores and fills count in elements, the others in bytes. */

typedef struct tilery_buffer {
  tilery_object object;
  const uint8_t *bytes;
  size_t length;
  int is_writable;
} tilery_buffer;

/* Initializes a buffer over memory that outlives every reference to it. Its reference is `&buffer.object`. */
#define TILERY_BUFFER_OVER(bytes, length, is_writable) \
  {{TILERY_BUFFER, "!vm.buffer", 0, NULL}, (const uint8_t *)(bytes), length, is_writable}

/* Null unless the reference is to a buffer. */
TILERY_INLINE tilery_buffer *tilery_as_buffer(tilery_ref ref) {
#if defined(__GNUC__)
  /* Hides where the object came from, or GCC warns of a list's members in a buffer on paths that `kind` rules out. */
  __asm__("" : "+r"(ref));
#endif
  return ref && ref->kind == TILERY_BUFFER ? (tilery_buffer *)ref : NULL;
}

TILERY_INLINE tilery_ref tilery_vm_const_ref_rodata(tilery_buffer *buffer) { return &buffer->object; }

TILERY_INLINE void tilery_buffer_destroy(tilery_object *object) { free(object); }

TILERY_INLINE tilery_ref tilery_vm_buffer_alloc(tilery_status *status, int64_t length, int32_t alignment) {
  uint32_t multiple = alignment == 0 ? 16 : (uint32_t)alignment;
  tilery_buffer *buffer = NULL;
  uint8_t *first;
  if (multiple & (multiple - 1)) {
    tilery_raise(status, TILERY_INVALID_ARGUMENT, "a buffer's alignment is not a power of two");
    return NULL;
  }
  if (multiple > 4096) multiple = 4096;
  if (length >= 0 && (uint64_t)length < SIZE_MAX / 4)
    buffer = (tilery_buffer *)calloc(1, sizeof *buffer + multiple + (size_t)length);
  if (!buffer) {
    tilery_raise(status, TILERY_RESOURCE_EXHAUSTED, "there is not enough memory for a buffer");
    return NULL;
  }
  first = (uint8_t *)(buffer + 1);
  buffer->object.kind = TILERY_BUFFER;
  buffer->object.type = "!vm.buffer";
  buffer->object.count = 1;
  buffer->object.destroy = tilery_buffer_destroy;
  buffer->bytes = first + (multiple - (uintptr_t)first % multiple) % multiple;
  buffer->length = (size_t)length;
  buffer->is_writable = 1;
  return &buffer->object;
}

TILERY_INLINE int64_t tilery_vm_buffer_length(tilery_status *status, tilery_ref ref) {
  tilery_buffer *buffer = tilery_as_buffer(ref);
  if (buffer) return (int64_t)buffer->length;
  tilery_raise(status, TILERY_INVALID_ARGUMENT, "expected !vm.buffer, but got null or another type");
  return -1;
}

/* Finds `count` elements of `size` bytes, from the one at `offset`. */
TILERY_INLINE int tilery_find_range(tilery_status *status, tilery_ref ref, int64_t offset, int64_t count, size_t size,
                                    int writes, uint8_t **first) {
  tilery_buffer *buffer = tilery_as_buffer(ref);
  uint64_t total;
  if (!buffer) {
    tilery_vm_buffer_length(status, NULL);
    return 0;
  }
  total = buffer->length / size;
  if ((uint64_t)offset > total || (uint64_t)count > total - (uint64_t)offset) {
    tilery_raise(status, TILERY_OUT_OF_RANGE, "a range is outside its buffer");
    return 0;
  }
  if (writes && !buffer->is_writable) {
    tilery_raise(status, TILERY_PERMISSION_DENIED, "the buffer is read-only");
    return 0;
  }
  /* The bytes of an empty buffer may be null, which C's arithmetic and memcpy do not take. */
  *first = count == 0 ? (uint8_t *)buffer : (uint8_t *)buffer->bytes + (size_t)offset * size;
  return 1;
}

TILERY_INLINE tilery_ref tilery_vm_buffer_clone(tilery_status *status, tilery_ref source, int64_t offset,
                                                int64_t length, int32_t alignment) {
  uint8_t *from = NULL;
  tilery_ref copy;
  if (!tilery_find_range(status, source, offset, length, 1, 0, &from)) return NULL;
  copy = tilery_vm_buffer_alloc(status, length, alignment);
  if (copy) memcpy((uint8_t *)((tilery_buffer *)copy)->bytes, from, (size_t)length);
  return copy;
}

TILERY_INLINE void tilery_vm_buffer_copy(tilery_status *status, tilery_ref source, int64_t source_offset,
                                         tilery_ref target, int64_t target_offset, int64_t length) {
  uint8_t *from = NULL, *to = NULL;
  if (tilery_find_range(status, target, target_offset, length, 1, 1, &to) &&
      tilery_find_range(status, source, source_offset, length, 1, 0, &from))
    memmove(to, from, (size_t)length);
}

TILERY_INLINE int32_t tilery_vm_buffer_compare(tilery_status *status, tilery_ref a, int64_t a_offset, tilery_ref b,
                                               int64_t b_offset, int64_t length) {
  uint8_t *left = NULL, *right = NULL;
  return tilery_find_range(status, a, a_offset, length, 1, 0, &left) &&
         tilery_find_range(status, b, b_offset, length, 1, 0, &right) && memcmp(left, right, (size_t)length) == 0;
}

#define TILERY_DEFINE_LOAD(name, T, Element)                                                                     \
  TILERY_INLINE T tilery_vm_buffer_load_##name(tilery_status *status, tilery_ref ref, int64_t offset) {          \
    uint8_t *at = NULL;                                                                                          \
    Element element = 0;                                                                                         \
    if (tilery_find_range(status, ref, offset, 1, sizeof element, 0, &at)) memcpy(&element, at, sizeof element); \
    return element;                                                                                              \
  }
TILERY_DEFINE_LOAD(i8_u, int32_t, uint8_t)
TILERY_DEFINE_LOAD(i8_s, int32_t, int8_t)
TILERY_DEFINE_LOAD(i16_u, int32_t, uint16_t)
TILERY_DEFINE_LOAD(i16_s, int32_t, int16_t)
TILERY_DEFINE_LOAD(i32, int32_t, int32_t)
TILERY_DEFINE_LOAD(i64, int64_t, int64_t)
TILERY_DEFINE_LOAD(f32, float, float)
TILERY_DEFINE_LOAD(f64, double, double)

#define TILERY_DEFINE_STORES(name, T, Element)                                                                       \
  TILERY_INLINE void tilery_vm_buffer_fill_##name(tilery_status *status, tilery_ref ref, int64_t offset,             \
                                                  int64_t count, T value) {                                          \
    uint8_t *at = NULL;                                                                                              \
    Element element = (Element)value;                                                                                \
    if (!tilery_find_range(status, ref, offset, count, sizeof element, 1, &at)) return;                              \
    for (; count > 0; count -= 1, at += sizeof element) memcpy(at, &element, sizeof element);                        \
  }                                                                                                                  \
  TILERY_INLINE void tilery_vm_buffer_store_##name(tilery_status *status, tilery_ref ref, int64_t offset, T value) { \
    tilery_vm_buffer_fill_##name(status, ref, offset, 1, value);                                                     \
  }
TILERY_DEFINE_STORES(i8, int32_t, uint8_t)
TILERY_DEFINE_STORES(i16, int32_t, uint16_t)
TILERY_DEFINE_STORES(i32, int32_t, int32_t)
TILERY_DEFINE_STORES(i64, int64_t, int64_t)
TILERY_DEFINE_STORES(f32, float, float)
TILERY_DEFINE_STORES(f64, double, double)

TILERY_INLINE void tilery_sip_rounds(uint64_t v[4], int rounds) {
#define TILERY_MIX(sum, other, bits) \
  v[sum] += v[other], v[other] = (v[other] << bits | v[other] >> (64 - bits)) ^ v[sum]
  while (rounds-- > 0) {
    TILERY_MIX(0, 1, 13);
    TILERY_MIX(2, 3, 16);
    v[0] = v[0] << 32 | v[0] >> 32;
    TILERY_MIX(2, 1, 17);
    TILERY_MIX(0, 3, 21);
    v[2] = v[2] << 32 | v[2] >> 32;
  }
#undef TILERY_MIX
}

/* SipHash-2-4, with the bytes 0 to 15 as its key. */
TILERY_INLINE int64_t tilery_vm_buffer_hash(tilery_status *status, tilery_ref ref, int64_t offset, int64_t length) {
  const uint64_t low = UINT64_C(0x0706050403020100), high = UINT64_C(0x0f0e0d0c0b0a0908);
  uint64_t v[4] = {low ^ UINT64_C(0x736f6d6570736575), high ^ UINT64_C(0x646f72616e646f6d),
                   low ^ UINT64_C(0x6c7967656e657261), high ^ UINT64_C(0x7465646279746573)};
  uint8_t *bytes = NULL;
  if (!tilery_find_range(status, ref, offset, length, 1, 0, &bytes)) return 0;
  for (int64_t start = 0; start <= length; start += 8) {
    uint64_t word = length - start < 8 ? (uint64_t)length << 56 : 0;
    for (int i = 0; i < 8 && start + i < length; i += 1) word |= (uint64_t)bytes[start + i] << 8 * i;
    v[3] ^= word;
    tilery_sip_rounds(v, 2);
    v[0] ^= word;
  }
  v[2] ^= 0xFF;
  tilery_sip_rounds(v, 4);
  return (int64_t)(v[0] ^ v[1] ^ v[2] ^ v[3]);
}
