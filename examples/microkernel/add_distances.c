#include <stddef.h>

// Each operand is its memory, an offset and a stride for each axis, all in elements. The loops' sizes come last.
void add_distances(const float *points, size_t points_at, size_t point_stride, size_t point_axis_stride,
                   const float *centres, size_t centres_at, size_t centre_stride, size_t centre_axis_stride,
                   float *sums, size_t sums_at, size_t row_stride, size_t column_stride,
                   size_t point_count, size_t centre_count, size_t axis_count) {
  for (size_t m = 0; m < point_count; m++) {
    const float *point = points + points_at + m * point_stride;
    for (size_t n = 0; n < centre_count; n++) {
      const float *centre = centres + centres_at + n * centre_stride;
      float *sum = sums + sums_at + m * row_stride + n * column_stride;
      for (size_t k = 0; k < axis_count; k++) {
        *sum += __builtin_fabsf(point[k * point_axis_stride] - centre[k * centre_axis_stride]);
      }
    }
  }
}
