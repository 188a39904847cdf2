/* A POSIX process as a board. The UART is standard input and output, and the bolt is reported on
 * standard error. The process ends with its input. */
#define _DEFAULT_SOURCE /* NOLINT: the name is the C library's to choose. */

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "board.h"

static bool await_input(int ms)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&input, 1, ms) > 0;
}

bool board_read(uint8_t *byte)
{
    if (!await_input(0)) {
        return false;
    }
    ssize_t size = read(STDIN_FILENO, byte, 1);
    if (size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN)) {
        exit(size == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return size == 1;
}

void board_write(const uint8_t *bytes, size_t size)
{
    if (fwrite(bytes, 1, size, stdout) != size || fflush(stdout) != 0) {
        exit(EXIT_FAILURE);
    }
}

uint32_t board_millis(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec * 1000 + (uint32_t)(now.tv_nsec / 1000000);
}

void board_sleep(uint32_t ms)
{
    await_input(ms < INT32_MAX ? (int)ms : INT32_MAX);
}

bool board_random(void *context, uint8_t *out, size_t size)
{
    (void)context;
    return getentropy(out, size) == 0;
}

void board_set_bolt(bool open)
{
    (void)fputs(open ? "bolt: open\n" : "bolt: shut\n", stderr);
}
