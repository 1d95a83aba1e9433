/* Two models in one program, on real threads, and what a careless caller is told. */
#include <assert.h>
#include <pthread.h>

#include "any.h"
#include "one.h"

typedef struct {
  void (*task)(void *, int);
  void *work;
} job;

static void *second(void *given) {
  ((job *)given)->task(((job *)given)->work, 1);
  return NULL;
}

static void run_on_two(void *user, int count, void (*task)(void *, int), void *work) {
  job other = {task, work};
  pthread_t thread;
  assert(count == 2 && pthread_create(&thread, NULL, second, &other) == 0);
  task(work, 0);
  assert(pthread_join(thread, NULL) == 0);
  *(int *)user += 1;
}

enum { BATCH = 4000 };
static unsigned char one_memory[ONE_MEMORY_BYTES + 1], any_memory[ANY_MEMORY_BYTES + ANY_THREAD_BYTES];
static float images[BATCH * 64];

int main(void) {
  int runs = 0;
  tilery_threads threads = {2, run_on_two, &runs};
  one_model *one;
  any_model *any;
  float single[ONE_MAIN_PROBABILITIES_COUNT], *many = NULL;
  volatile float denormal = 1e-40f;
  int64_t rows = 0;

  assert(one_init(&one, one_memory, ONE_MEMORY_BYTES - 1, NULL).code == TILERY_RESOURCE_EXHAUSTED && !one);
  assert(one_main(one, images, single).code == TILERY_INVALID_ARGUMENT);
  assert(one_init(&one, one_memory + 1, ONE_MEMORY_BYTES, NULL).code == TILERY_OK);
  assert(any_init(&any, any_memory, sizeof any_memory, &threads).code == TILERY_OK);

  assert(one_main(one, NULL, single).code == TILERY_INVALID_ARGUMENT);
  assert(strstr(one_main(one, images, images + 63).message, "overlaps"));
  assert(strstr(any_main(any, images, -1, &many, &rows).message, "negative"));
  assert(strstr(any_main(any, images, INT64_MAX, &many, &rows).message, "too large"));
  assert(any_main(any, images, 1, &many, NULL).code == TILERY_INVALID_ARGUMENT && !many);

  for (int at = 0; at < BATCH * 64; at++) images[at] = (float)(at * 7 % 17);
  assert(any_main(any, images, BATCH, &many, &rows).code == TILERY_OK && rows == BATCH && runs > 0);
  for (int row = 0; row < BATCH; row++) {
    assert(one_main(one, images + 64 * row, single).code == TILERY_OK);
    for (int digit = 0; digit < 10; digit++) assert(fabsf(single[digit] - many[10 * row + digit]) < 1e-4f);
  }
  assert(denormal * 2 > 0);
  free(many);
  any_deinit(any);
  one_deinit(one);
  return 0;
}
