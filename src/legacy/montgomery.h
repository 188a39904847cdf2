/* Word-wise Montgomery multiplication, in slices, for an odd modulus p whose top bit is set.
 *
 * With R = 2^(the bits of p), values are below R and need not be below p. A product then needs p
 * taken off only when it carries, and no comparison. */
#ifndef TNL_LEGACY_MONTGOMERY_H
#define TNL_LEGACY_MONTGOMERY_H

#include <stdbool.h>

#include "legacy/words.h"

/* The numbers that a multiplication works on, each of count words, in one array. */
enum {
    TNL_MONTGOMERY_MODULUS,
    TNL_MONTGOMERY_VALUE,
    TNL_MONTGOMERY_LOW, /* the halves of the product */
    TNL_MONTGOMERY_HIGH,
    TNL_MONTGOMERY_ONE, /* R - p, which is R mod p */
    TNL_MONTGOMERY_NUMBERS
};

typedef struct {
    tnl_word inverse; /* -1/p, modulo one word */
    tnl_word carry;
    size_t count; /* at most TNL_PRODUCTS_PER_UNIT */
    size_t pass;
} tnl_montgomery;

/* Takes MODULUS and sets ONE. */
void tnl_montgomery_init(tnl_montgomery *state, tnl_word *numbers, size_t count);

/* One unit of work towards VALUE = VALUE * factor / R mod p, or VALUE^2 / R if factor is NULL.
 * Repeat the same call until it returns true. If factor is 1, the result is at most p. */
bool tnl_montgomery_step(tnl_montgomery *state, tnl_word *numbers, const tnl_word *factor);

#endif
