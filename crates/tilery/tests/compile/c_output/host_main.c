#include <assert.h>
#include <stdio.h>

#include "host.h"
#include "library.h"

struct app_state {
  int calls;
};

static int alive, most_alive;
const uint8_t linked_bytes[4] = {1, 2, 200, 4};

static void destroy(tilery_object *object) {
  alive -= 1;
  free(object);
}

tilery_status app_thing(struct app_state *app, tilery_ref *thing) {
  tilery_object object = {TILERY_HOST_OBJECT, "!app.thing", 1, destroy};
  app->calls += 1;
  if (++alive > most_alive) most_alive = alive;
  *thing = malloc(sizeof object);
  **thing = object;
  return tilery_ok();
}

tilery_status app_sum(struct app_state *app, int32_t scale, size_t count, const int32_t *small, const int64_t *large,
                      size_t extra_count, const float *extra, int64_t *sum) {
  assert(app && count == 2 && extra_count == 0 && !extra);
  *sum = scale * (small[0] + large[0] + small[1] + large[1]);
  return tilery_ok();
}

tilery_status app_refuse(struct app_state *app, tilery_ref thing) {
  assert(app && thing->count == 1);
  return tilery_failure(42, "refused");
}

tilery_status app_wait(struct app_state *app, int32_t x, int32_t *y) {
  *y = app ? x + 1 : 0;
  return tilery_ok();
}

static void hear(void *user, const tilery_event *event) {
  char *log = user;
  sprintf(log + strlen(log), "%d%s", event->kind, event->text);
  for (size_t i = 0; i < event->value_count; i += 1) {
    const tilery_value *value = &event->values[i];
    sprintf(log + strlen(log), ":%g", value->kind == 'i' ? value->as.i32 : value->as.f64);
  }
  strcat(log, " ");
}

static int is(tilery_status status, int32_t code, const char *message, const char *location) {
  return status.code == code && strstr(status.message, message) && strstr(status.location, location);
}

int main(void) {
  struct app_state app = {0};
  char log[200] = "";
  library_state library;
  host_setup setup = {0};
  host_state state;
  int32_t x = -1, y = -1;
  int64_t wide;
  tilery_ref thing;
  uint8_t bytes[3] = {0};
  tilery_buffer writable = TILERY_BUFFER_OVER(bytes, 3, 1), constant = TILERY_BUFFER_OVER(bytes, 3, 0);

  setup.app_module = &app;
  setup.library_module = &library;
  assert(!library_state_init(&library, NULL).code && !host_state_init(&state, &setup).code);
  assert(!host_lists(&state, 3, INT64_C(1) << 40, &wide).code && wide == 6 * (3 + (INT64_C(1) << 40)));
  assert(!host_across(&state, 21, &x).code && x == 42);
  assert(is(host_across(&state, 0, &x), TILERY_INVALID_ARGUMENT, "by zero", "division:3:4") && x == 42);
  assert(is(host_optional(&state, 1, &x, &y), TILERY_NOT_FOUND, "app_maybe", "host.mlir") && y == -1);
  assert(!host_events(&state, 1, &x).code && x == 2);
  assert(!host_through(&state, 0, &x).code && x == 5);
  assert(host_through(&state, 1, &x).code && host_through(&state, -4, &x).code);

  assert(!host_bytes(&state, &writable.object, 2, &wide).code && bytes[2] == 200 && wide == 0x726fdb47dd0e0e31);
  assert(host_bytes(&state, &writable.object, 3, &wide).code == TILERY_OUT_OF_RANGE);
  assert(host_bytes(&state, &constant.object, 0, &wide).code == TILERY_PERMISSION_DENIED);
  assert(host_bytes(&state, NULL, 0, &wide).code == TILERY_INVALID_ARGUMENT);

  assert(is(host_churn(&state, 100), 42, "refused", "refusal:1:2"));
  assert(app.calls == 101 && alive == 0 && most_alive == 2);
  assert(!host_nest(&state, 200000).code);
  assert(!host_keep(&state, &thing).code && thing->count == 2);
  assert(!host_descend(&state, 2000, thing, &x).code && x == 2000);
  assert(is(host_descend(&state, -1, thing, &x), TILERY_RESOURCE_EXHAUSTED, "too deeply", "host.mlir"));
  assert(!host_state_deinit(&state).code && thing->count == 1);
  tilery_release(thing);

  setup.app_maybe = app_wait;
  setup.options.on_event = hear;
  setup.options.user = log;
  setup.options.stack_bytes = 10000;
  assert(!host_state_init(&state, &setup).code);
  assert(!host_optional(&state, 6, &x, &y).code && x == 1 && y == 7);
  assert(!host_events(&state, 7, &x).code && !host_events(&state, 0, &x).code);
  assert(host_descend(&state, 2000, NULL, &x).code == TILERY_RESOURCE_EXHAUSTED);
  assert(!host_state_deinit(&state).code && !library_state_deinit(&library).code && alive == 0);
  puts(log);
  return 0;
}
