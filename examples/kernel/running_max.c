#include "tilery_kernel.h"

/* Each workgroup takes one row. The constant is the length of a row; the bindings are the input and the result. */
int32_t running_max(const void *environment, const tilery_dispatch *dispatch, const tilery_workgroup *workgroup) {
  size_t columns = dispatch->constants[0];
  const float *row = (const float *)dispatch->bindings[0] + workgroup->x * columns;
  float *result = (float *)dispatch->bindings[1] + workgroup->x * columns;
  (void)environment;
  for (size_t column = 0; column < columns; column++)
    result[column] = column > 0 && result[column - 1] > row[column] ? result[column - 1] : row[column];
  return 0;
}
