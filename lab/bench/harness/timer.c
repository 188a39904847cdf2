/* Times one call on the host. */
#define _POSIX_C_SOURCE 199309L /* NOLINT: the name is POSIX's to choose. */

#include <stdint.h>
#include <time.h>

/* The host's calling conventions let a function ignore arguments past its own. */
typedef int (*any_function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int bench_time(int64_t *elapsed, any_function function, const uintptr_t words[6])
{
    (void)nanoseconds(); /* brings the clock's own code into the cache */
    int64_t start = nanoseconds();
    int value = function(words[0], words[1], words[2], words[3], words[4], words[5]);
    *elapsed = nanoseconds() - start;
    return value;
}
