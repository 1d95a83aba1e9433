/* For sizes that are known only in a call. */

TILERY_INLINE tilery_status tilery_model_allocate(int64_t core, int64_t size, int64_t *result) {
  tilery_block **heap = &TILERY_CORE(core)->heap, *block;
  int64_t step = TILERY_ALIGNMENT, capacity;
  if (size < 0 || size > TILERY_MOST_BYTES) return tilery_out_of_memory();
  /* With four capacities to each doubling, a size that creeps up mostly finds its last block. */
  while (8 * step <= size) step *= 2;
  capacity = (size + step - 1) / step * step;
  *result = tilery_take_from(*heap, capacity, size);
  if (*result) return tilery_ok();
  block = (tilery_block *)malloc(sizeof *block + TILERY_ALIGNMENT + (size_t)capacity);
  if (!block) return tilery_out_of_memory();
  *block = tilery_block_over(tilery_align(block + 1), capacity);
  block->next = *heap;
  *heap = block;
  *result = tilery_take_from(block, capacity, size);
  return tilery_ok();
}

/* Gives a result the array that its caller will free. */
TILERY_INLINE tilery_status tilery_model_allocate_result(int64_t result, int64_t size) {
  TILERY_BLOCK(result)->data = (unsigned char *)malloc(size > 0 ? (size_t)size : 1);
  return TILERY_BLOCK(result)->data ? tilery_ok() : tilery_out_of_memory();
}

/* What a call has used stays for the next one, which then seldom allocates. */
TILERY_INLINE void tilery_trim_heap(tilery_core *core, int wholly) {
  tilery_block **link = &core->heap;
  while (*link) {
    tilery_block *block = *link;
    if (wholly || !(block->globals || block->was_taken)) {
      *link = block->next;
      free(block);
    } else {
      block->values = 0;
      block->was_taken = 0;
      link = &block->next;
    }
  }
}
