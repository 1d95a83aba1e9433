#include <stdio.h>

#include "digits.h"

static const float image[DIGITS_MAIN_IMAGE_COUNT] = {
     0,  0,  1,  9, 16, 16,  3,  0,
     0,  0, 14, 11,  8, 16,  8,  0,
     0,  0,  4,  0,  0, 15,  6,  0,
     0,  0,  0,  0,  7, 16,  3,  0,
     0,  0,  6, 12, 16, 16,  9,  0,
     0,  1, 16, 14, 16,  5,  0,  0,
     0,  0,  2,  8, 16,  0,  0,  0,
     0,  0,  0, 12,  7,  0,  0,  0,
};

static unsigned char memory[DIGITS_MEMORY_BYTES];

int main(void) {
  digits_model *model;
  float probabilities[DIGITS_MAIN_PROBABILITIES_COUNT];
  int best = 0;

  tilery_status status = digits_init(&model, memory, sizeof memory, NULL);
  if (status.code == TILERY_OK) status = digits_main(model, image, probabilities);
  digits_deinit(model);
  if (status.code != TILERY_OK) {
    fprintf(stderr, "error: %s\n", status.message);
    return 1;
  }

  for (int digit = 1; digit < DIGITS_MAIN_PROBABILITIES_COUNT; digit++)
    if (probabilities[digit] > probabilities[best]) best = digit;
  printf("This is a %d.\n", best);
  return 0;
}
