/* Times MiniLM as C output. Arguments: the three inputs as raw int64, the batch, the length, the seconds for which to
   time it, and a file for the raw result. Prints the median milliseconds of a call. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <time.h>

#include "minilm.h"

enum { WARM_UP_CALLS = 3, MOST_CALLS = 100000, MOST_TOKENS = 4096 };

static unsigned char memory[MINILM_MEMORY_BYTES];
static int64_t inputs[3][MOST_TOKENS];
static double times[MOST_CALLS];

static void require(int holds, const char *problem) {
  if (holds) return;
  fprintf(stderr, "error: %s\n", problem);
  exit(1);
}

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  require(argc == 8, "seven arguments are needed");
  int64_t batch = atoi(argv[4]), length = atoi(argv[5]), rows = 0, columns = 0;
  size_t tokens = (size_t)(batch * length);
  require(tokens <= MOST_TOKENS, "there are too many tokens");
  for (int input = 0; input < 3; input++) {
    FILE *file = fopen(argv[1 + input], "rb");
    require(file && fread(inputs[input], sizeof(int64_t), tokens, file) == tokens, "cannot read an input");
    fclose(file);
  }

  minilm_model *model;
  tilery_status status = minilm_init(&model, memory, sizeof memory, NULL);
  require(status.code == TILERY_OK, status.message);
  float *hidden = NULL;
  int calls = -WARM_UP_CALLS;
  for (double spent = 0; calls < 1 || (spent < 1e3 * atof(argv[6]) && calls < MOST_CALLS); calls++) {
    double start = now_ms();
    free(hidden);
    status = minilm_main(model, inputs[0], batch, length, inputs[1], batch, length, inputs[2], batch, length, &hidden,
                         &rows, &columns);
    require(status.code == TILERY_OK, status.message);
    if (calls >= 0) spent += times[calls] = now_ms() - start;
  }

  size_t count = (size_t)(rows * columns) * MINILM_MAIN_LAST_HIDDEN_STATE_DIM2;
  FILE *file = fopen(argv[7], "wb");
  require(file && fwrite(hidden, sizeof *hidden, count, file) == count && !fclose(file), "cannot write the result");
  qsort(times, (size_t)calls, sizeof *times, compare);
  printf("%f\n", times[calls / 2]);
  free(hidden);
  minilm_deinit(model);
  return 0;
}
