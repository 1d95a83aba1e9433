/* Blocks of bytes. Host code holds the address of a block as an int64_t. */

typedef struct tilery_block {
  unsigned char *data;
  int64_t size, capacity;
  /* A block is free when no value and no global refers to it. */
  uint32_t values, globals;
  int was_taken;
  struct tilery_block *next;
  /* Of an input or a result. */
  int64_t *shape;
} tilery_block;

#define TILERY_ALIGNMENT 64
#define TILERY_MOST_BYTES ((int64_t)1 << 46)
#define TILERY_BLOCK(handle) ((tilery_block *)(intptr_t)(handle))
#define TILERY_HANDLE(pointer) ((int64_t)(intptr_t)(pointer))
#define TILERY_AT(handle, offset) (TILERY_BLOCK(handle)->data + (offset))

TILERY_INLINE unsigned char *tilery_align(void *memory) {
  return (unsigned char *)memory + (0 - (uintptr_t)memory) % TILERY_ALIGNMENT;
}

TILERY_INLINE tilery_block tilery_block_over(const void *data, int64_t size) {
  tilery_block block = {0};
  block.data = (unsigned char *)(uintptr_t)data;
  block.size = block.capacity = size;
  return block;
}

TILERY_INLINE tilery_status tilery_out_of_memory(void) {
  return tilery_failure(TILERY_RESOURCE_EXHAUSTED, "out of memory");
}

TILERY_INLINE tilery_status tilery_model_retain(int64_t block) {
  if (block) TILERY_BLOCK(block)->values += 1;
  return tilery_ok();
}

TILERY_INLINE tilery_status tilery_model_release(int64_t block) {
  if (block) TILERY_BLOCK(block)->values -= 1;
  return tilery_ok();
}

/* A global changes from `old` to `block`. */
TILERY_INLINE tilery_status tilery_model_keep(int64_t block, int64_t old) {
  if (block) TILERY_BLOCK(block)->globals += 1;
  if (old) TILERY_BLOCK(old)->globals -= 1;
  return tilery_ok();
}

TILERY_INLINE tilery_status tilery_model_size(int64_t block, int64_t *size) {
  *size = TILERY_BLOCK(block)->size;
  return tilery_ok();
}

TILERY_INLINE tilery_status tilery_model_dim(int64_t block, int64_t axis, int64_t *size) {
  *size = TILERY_BLOCK(block)->shape[axis];
  return tilery_ok();
}

TILERY_INLINE tilery_status tilery_model_set_dim(int64_t block, int64_t axis, int64_t size) {
  TILERY_BLOCK(block)->shape[axis] = size;
  return tilery_ok();
}

TILERY_INLINE tilery_status tilery_model_load(int64_t block, int64_t offset, int64_t bytes, int64_t *bits) {
  *bits = 0;
  memcpy(bits, TILERY_AT(block, offset), (size_t)bytes);
  return tilery_ok();
}

TILERY_INLINE tilery_status tilery_model_fill(int64_t block, int64_t offset, int64_t pattern, int64_t length) {
  uint32_t word = (uint32_t)pattern;
  unsigned char *data = TILERY_BLOCK(block)->data;
  for (int64_t at = offset; at + 4 <= offset + length; at += 4) memcpy(data + at, &word, 4);
  return tilery_ok();
}

TILERY_INLINE tilery_status tilery_model_copy(int64_t target, int64_t to, int64_t source, int64_t from,
                                              int64_t length) {
  if (length > 0) memcpy(TILERY_AT(target, to), TILERY_AT(source, from), (size_t)length);
  return tilery_ok();
}

TILERY_INLINE int64_t tilery_take_from(tilery_block *block, int64_t capacity, int64_t size) {
  while (block && (block->capacity != capacity || block->values || block->globals)) block = block->next;
  if (block) {
    block->size = size;
    block->values = 1;
    block->was_taken = 1;
  }
  return TILERY_HANDLE(block);
}

/* Describes a caller's array. The size is -1 if the shape is impossible. */
TILERY_INLINE tilery_block tilery_array(const void *data, int64_t bits, int rank, int64_t *shape) {
  tilery_block block = tilery_block_over(data, -1);
  int is_empty = 0;
  for (int axis = 0; axis < rank; axis++) {
    if (shape[axis] < 0) return block;
    is_empty |= shape[axis] == 0;
  }
  for (int axis = 0; axis < rank && !is_empty; axis++) {
    if (shape[axis] > 8 * TILERY_MOST_BYTES / bits) return block;
    bits *= shape[axis];
  }
  block.size = is_empty ? 0 : (bits + 7) / 8;
  block.shape = shape;
  return block;
}

/* The arrays from `inputs` on are written, and kernels assume that those share no bytes with others. */
TILERY_INLINE tilery_status tilery_check_arrays(const tilery_block *arrays, int inputs, int count) {
  for (int one = 0; one < count; one++) {
    uintptr_t start = (uintptr_t)arrays[one].data, size = (uintptr_t)arrays[one].size;
    if (arrays[one].size < 0) return tilery_failure(TILERY_INVALID_ARGUMENT, "a size is negative or too large");
    if (size && !start) return tilery_failure(TILERY_INVALID_ARGUMENT, "an array is null");
    for (int other = 0; other < one && one >= inputs && size; other++) {
      uintptr_t other_start = (uintptr_t)arrays[other].data, other_size = (uintptr_t)arrays[other].size;
      if (other_size && start < other_start + other_size && other_start < start + size)
        return tilery_failure(TILERY_INVALID_ARGUMENT, "the array of a result overlaps another array");
    }
  }
  return tilery_ok();
}
