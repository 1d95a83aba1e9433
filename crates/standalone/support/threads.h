#ifndef TILERY_THREADS_DEFINED
#define TILERY_THREADS_DEFINED
/* `run` must call task(work, 0) to task(work, count - 1), on any threads, and return when all have returned. */
typedef struct tilery_threads {
  int count;
  void (*run)(void *user, int count, void (*task)(void *work, int index), void *work);
  void *user;
} tilery_threads;
#endif
