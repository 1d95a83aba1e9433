/* What a kernel of a module is given. */
#ifndef TILERY_KERNEL_H
#define TILERY_KERNEL_H

#include <stddef.h>
#include <stdint.h>

/* The same for all workgroups of a dispatch. */
typedef struct tilery_dispatch {
  uint32_t size_x, size_y;
  uint16_t size_z, constant_count;
  uint32_t count_x, count_y;
  uint16_t count_z;
  uint8_t concurrency, binding_count;
  const uint32_t *constants;
  void *const *bindings;
  /* In bytes. Null in C output. */
  const size_t *binding_lengths;
} tilery_dispatch;

typedef struct tilery_workgroup {
  uint32_t x, y;
  uint16_t z, reserved;
  uint32_t processor;
  /* At least the export's workgroup_local_memory bytes, for this workgroup alone. */
  void *local_memory;
  uint32_t local_bytes;
} tilery_workgroup;

/* Runs one workgroup, while other threads run others. Anything but 0 fails the call. */
typedef int32_t tilery_kernel(const void *environment, const tilery_dispatch *, const tilery_workgroup *);

#endif
