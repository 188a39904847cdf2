/* What an example needs from its hardware. The board is ready when main is called. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes the UART's next byte, or returns false if none has come. */
bool board_read(uint8_t *byte);

/* Returns once the UART has taken all the bytes. */
void board_write(const uint8_t *bytes, size_t size);

/* Milliseconds; they wrap at 2^32. */
uint32_t board_millis(void);

/* Waits for input, for at most this long. It may return sooner. */
void board_sleep(uint32_t ms);

/* A tnl_random, which takes no context. */
bool board_random(void *context, uint8_t *out, size_t size);

/* The bolt is shut at boot. */
void board_set_bolt(bool open);

#endif
