/* Small values in NOR flash, by number. After a power cut at any moment, a value that was being
 * changed is the old or the new, and all others are as they were. README.md has the format.
 *
 * The store keeps nothing in RAM, and needs no formatting: flash that holds anything else is an
 * empty store. A store of another version gives no values and takes no changes. Calls must not
 * overlap. */
#ifndef STORE_H
#define STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Flash that can be read as memory. The pages are used in turn, so they wear evenly. */
typedef struct {
    const uint32_t *start;
    size_t page_words; /* All values must fit one page, with a word for each and two more. */
    size_t pages;      /* 2 to 32,767 */
    /* Both return when they have finished. A word is written only while it reads as all ones: so
     * once between erasures, unless a cut has left it looking unwritten. Only store_put_secret
     * writes it again, with zero. */
    void (*write)(const uint32_t *word, uint32_t value);
    void (*erase)(const uint32_t *page); /* to all ones */
} store_flash;

/* The value in flash, aligned to a word and valid until the next change; or NULL unless there is
 * one of this size. */
const void *store_get(const store_flash *flash, uint8_t key, uint8_t size);

/* True once the value is durable. False if there is no room, or the flash has failed. */
bool store_put(const store_flash *flash, uint8_t key, const void *value, uint8_t size);

/* As store_put, and then zeroes the key's earlier values and all that cuts have left of others.
 * True once only this one is in flash. It needs flash that lets a written word be set to zero. */
bool store_put_secret(const store_flash *flash, uint8_t key, const void *value, uint8_t size);

bool store_remove(const store_flash *flash, uint8_t key);

#endif
