/* Reads cases from standard input, each a probe's number and five arguments, and prints what the probe makes of them. */
#include "edges.h"
#include <inttypes.h>
#include <stdio.h>

typedef tilery_status (*probe)(edges_state *, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t *);
static const probe probes[] = {
#include "probes.inc"
};

#ifdef HAS_IMPORTS
tilery_status host_weigh(struct host_state *host, int64_t start, size_t count, const int32_t *factors,
                         const int64_t *values, int64_t *result) {
  uint64_t sum = (uint64_t)start;
  (void)host;
  if (start == 0) return tilery_failure(TILERY_INVALID_ARGUMENT, "it starts from 0");
  for (size_t i = 0; i < count; i += 1) sum = sum * (uint64_t)factors[i] + (uint64_t)values[i];
  *result = (int64_t)sum;
  return tilery_ok();
}

tilery_status host_await(struct host_state *host, int64_t start, size_t count, const int32_t *factors,
                         const int64_t *values, int64_t *result) {
  return host_weigh(host, start, count, factors, values, result);
}

static tilery_status halve(struct host_state *host, double whole, double *result) {
  (void)host;
  *result = whole / 2;
  return tilery_ok();
}
#endif

int main(void) {
  edges_setup setup;
  edges_state state;
  int64_t a, b, c, d, e, result;
  size_t number;
  memset(&setup, 0, sizeof setup);
#ifdef HAS_IMPORTS
  setup.host_halve = halve;
#endif
  if (tilery_is_failure(edges_state_init(&state, &setup))) return 1;
  while (scanf("%zu %" SCNd64 " %" SCNd64 " %" SCNd64 " %" SCNd64 " %" SCNd64, &number, &a, &b, &c, &d, &e) == 6) {
    if (tilery_is_failure(probes[number](&state, a, b, c, d, e, &result)))
      puts("fails");
    else
      printf("%" PRIu64 "\n", (uint64_t)result);
  }
  edges_state_deinit(&state);
  /* So that the leak sanitizer finds nothing by way of it. */
  memset(&state, 0, sizeof state);
  return 0;
}
