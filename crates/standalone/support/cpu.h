/* The CPU: its features, and the floating-point mode that kernels expect. */

#if defined(__x86_64__)

/* Flush to zero, denormals are zero, round to nearest, exceptions masked. */
#define TILERY_KERNEL_MODE 0x9FC0

TILERY_INLINE uint64_t tilery_swap_mode(uint64_t mode) {
  uint32_t old, wanted = (uint32_t)mode;
  __asm__ __volatile__("stmxcsr %0\n\tldmxcsr %1" : "=m"(old) : "m"(wanted) : "memory");
  return old;
}

TILERY_INLINE uint32_t tilery_cpuid(uint32_t leaf, uint32_t part, int which) {
  uint32_t r[4];
  __asm__("cpuid" : "=a"(r[0]), "=b"(r[1]), "=c"(r[2]), "=d"(r[3]) : "0"(leaf), "2"(part));
  return r[which];
}

/* `saved` are the registers that the operating system must preserve, as bits of XCR0. */
TILERY_INLINE int tilery_cpu_has(uint32_t leaf, uint32_t part, int which, int bit, uint32_t saved) {
  uint32_t enabled = 0, high;
  if (tilery_cpuid(1, 0, 2) >> 27 & 1) __asm__ __volatile__("xgetbv" : "=a"(enabled), "=d"(high) : "c"(0));
  if (tilery_cpuid(leaf & 0x80000000u, 0, 0) < leaf || (enabled & saved) != saved) return 0;
  return tilery_cpuid(leaf, part, which) >> bit & 1;
}

#elif defined(__aarch64__)

/* Flush to zero, round to nearest. */
#define TILERY_KERNEL_MODE (1 << 24)

TILERY_INLINE uint64_t tilery_swap_mode(uint64_t mode) {
  uint64_t old;
  __asm__ __volatile__("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(old) : "r"(mode) : "memory");
  return old;
}

#if defined(__linux__)
#include <sys/auxv.h>
#define tilery_cpu_has(word, bit) (getauxval((word) == 1 ? AT_HWCAP : AT_HWCAP2) >> (bit) & 1)
#else
#define tilery_cpu_has(word, bit) 1
#endif

#elif defined(__riscv)

/* Round to nearest. RISC-V cannot flush denormal numbers. */
#define TILERY_KERNEL_MODE 0

TILERY_INLINE uint64_t tilery_swap_mode(uint64_t mode) {
  uint64_t old;
  __asm__ __volatile__("fsrm %0, %1" : "=r"(old) : "r"(mode) : "memory");
  return old;
}

#if defined(__linux__)
#include <sys/auxv.h>
#endif

/* Whether there are vector registers of at least so many bytes. */
TILERY_INLINE int tilery_cpu_has(uint64_t bytes) {
  uint64_t length;
#if defined(__linux__)
  if (!(getauxval(AT_HWCAP) >> ('V' - 'A') & 1)) return 0;
#endif
  __asm__ __volatile__("csrr %0, 0xC22" : "=r"(length));
  return length >= bytes;
}

#endif
