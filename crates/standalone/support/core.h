/* What every model has: its memory, and the running of kernels. */

typedef struct tilery_core {
  tilery_kernel *const *kernels;
  tilery_threads threads;
  tilery_block scratch, weights;
  /* An array, and two lists. */
  tilery_block *views, *slots, *heap;
  /* Where the memory that is not yet divided starts. In the end it is the threads' own. */
  unsigned char *rest;
  size_t local_bytes;
} tilery_core;

#define TILERY_CORE(handle) ((tilery_core *)(intptr_t)(handle))

TILERY_INLINE tilery_status tilery_check_memory(const void *memory, size_t size, const tilery_threads *threads,
                                                size_t needed, size_t local_bytes) {
  size_t others = threads ? (size_t)threads->count - 1 : 0;
  if (threads && (threads->count < 1 || !threads->run))
    return tilery_failure(TILERY_INVALID_ARGUMENT, "threads need a count of at least 1, and a function to run them");
  if (!memory || size < needed || size - needed < others * local_bytes)
    return tilery_failure(TILERY_RESOURCE_EXHAUSTED, "the model's memory is smaller than its header asks for");
  return tilery_ok();
}

TILERY_INLINE tilery_block tilery_carve(tilery_core *core, int64_t size) {
  core->rest += size;
  return tilery_block_over(core->rest - size, size);
}

TILERY_INLINE void tilery_add_slots(tilery_core *core, tilery_block *blocks, int count, int64_t capacity) {
  while (count-- > 0) {
    blocks[count] = tilery_carve(core, capacity);
    blocks[count].next = core->slots;
    core->slots = &blocks[count];
  }
}

/* A call that fails leaves without releasing its values. */
TILERY_INLINE void tilery_forget_values(tilery_block *block) {
  for (; block; block = block->next) block->values = 0;
}

TILERY_INLINE tilery_status tilery_model_view(int64_t core, int64_t index, int64_t source, int64_t offset,
                                              int64_t size, int64_t *block) {
  tilery_block *view = &TILERY_CORE(core)->views[index];
  *view = tilery_block_over(TILERY_AT(source, offset), size);
  *block = TILERY_HANDLE(view);
  return tilery_ok();
}

TILERY_INLINE tilery_status tilery_model_take_slot(int64_t core, int64_t capacity, int64_t size, int64_t *block) {
  *block = size <= capacity ? tilery_take_from(TILERY_CORE(core)->slots, capacity, size) : 0;
  return *block ? tilery_ok() : tilery_failure(TILERY_UNKNOWN, "the memory plan is wrong, which is a bug in Tilery");
}

typedef struct tilery_launch {
  const tilery_core *core;
  tilery_kernel *kernel;
  tilery_dispatch dispatch;
  uint64_t next, total;
  int is_shared, has_failed;
} tilery_launch;

TILERY_INLINE void tilery_run_workgroups(void *work, int thread) {
  static const uint64_t environment[12] = {0};
  tilery_launch *launch = (tilery_launch *)work;
  uint64_t across = launch->dispatch.count_x, down = launch->dispatch.count_y;
  uint64_t mode = tilery_swap_mode(TILERY_KERNEL_MODE);
  tilery_workgroup group = {0};
  group.processor = (uint32_t)thread;
  group.local_memory = launch->core->rest + launch->core->local_bytes * (size_t)thread;
  group.local_bytes = (uint32_t)launch->core->local_bytes;
  for (;;) {
    uint64_t number = launch->is_shared ? __atomic_fetch_add(&launch->next, 1, __ATOMIC_RELAXED) : launch->next++;
    if (number >= launch->total) break;
    group.x = (uint32_t)(number % across);
    group.y = (uint32_t)(number / across % down);
    group.z = (uint16_t)(number / across / down);
    if (launch->kernel(environment, &launch->dispatch, &group)) __atomic_store_n(&launch->has_failed, 1, __ATOMIC_RELAXED);
  }
  tilery_swap_mode(mode);
}

/* The words: the core, the kernel, three counts of workgroups, how many constants follow, and then for each binding a
   block and an offset. */
TILERY_INLINE tilery_status tilery_launch_kernel(const int64_t *words, int count) {
  const tilery_core *core = TILERY_CORE(words[0]);
  uint64_t x = (uint64_t)words[2], y = (uint64_t)words[3], z = (uint64_t)words[4];
  uint32_t constants[64];
  void *bindings[32];
  tilery_launch launch = {0};
  int at = 6;
  if (x == 0 || y == 0 || z == 0) return tilery_ok();
  if (x > UINT32_MAX || y > UINT32_MAX || z > UINT16_MAX || x * y > (uint64_t)INT64_MAX / z)
    return tilery_failure(TILERY_OUT_OF_RANGE, "a kernel has too many workgroups");
  while (at < 6 + words[5]) constants[launch.dispatch.constant_count++] = (uint32_t)words[at++];
  for (; at < count; at += 2) {
    /* An empty array may be null. */
    bindings[launch.dispatch.binding_count++] = (void *)((uintptr_t)TILERY_BLOCK(words[at])->data + (uintptr_t)words[at + 1]);
  }
  launch.core = core;
  launch.kernel = core->kernels[words[1]];
  launch.total = x * y * z;
  launch.is_shared = core->threads.count > 1 && launch.total > 1;
  launch.dispatch.size_x = launch.dispatch.size_y = launch.dispatch.size_z = launch.dispatch.concurrency = 1;
  launch.dispatch.count_x = (uint32_t)x;
  launch.dispatch.count_y = (uint32_t)y;
  launch.dispatch.count_z = (uint16_t)z;
  launch.dispatch.constants = constants;
  launch.dispatch.bindings = bindings;
  if (launch.is_shared) core->threads.run(core->threads.user, core->threads.count, tilery_run_workgroups, &launch);
  else tilery_run_workgroups(&launch, 0);
  return launch.has_failed ? tilery_failure(TILERY_UNKNOWN, "a kernel failed") : tilery_ok();
}
