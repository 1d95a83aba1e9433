/* For generated programs that compare a model in C with its module. */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tested.h"

static const char *current = "init";

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s: not %s\n", current, #condition), exit(1)))

/* Sanitizers cannot see into kernels, so arrays end where an inaccessible page starts. */
TILERY_INLINE void *fenced(size_t size) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), whole = (size + page - 1) / page * page;
  char *start = mmap(NULL, whole + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(start != MAP_FAILED && mprotect(start + page, whole, PROT_READ | PROT_WRITE) == 0);
  return memset(start + page + whole - size, 0xA5, size);
}

/* The bytes of a file, which cannot be written. */
TILERY_INLINE const void *given(const char *path, size_t size) {
  char *bytes = fenced(size);
  size_t into_page = (uintptr_t)bytes % (size_t)sysconf(_SC_PAGESIZE);
  FILE *file = fopen(path, "rb");
  CHECK(file && fread(bytes, 1, size, file) == size && fclose(file) == 0);
  CHECK(mprotect(bytes - into_page, size + into_page, PROT_READ) == 0);
  return bytes;
}

/* The last goes first and does all the work, in the last thread's memory. */
TILERY_INLINE void run_backwards(void *user, int count, void (*task)(void *, int), void *work) {
  (void)user;
  while (count > 0) task(work, --count);
}

TILERY_INLINE tested_model *start(int count) {
  tilery_threads threads = {count, run_backwards, NULL};
  size_t size = TESTED_MEMORY_BYTES + (size_t)(count - 1) * TESTED_THREAD_BYTES;
  tested_model *model;
  CHECK(tested_init(&model, fenced(size), size, count > 1 ? &threads : NULL).code == TILERY_OK);
  return model;
}
