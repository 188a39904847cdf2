#include "symmetric/salsa20.h"

#include "base/bytes.h"

enum { WORDS = 16, ROUNDS = 20 };

static uint32_t rotate_left(uint32_t word, unsigned count)
{
    return word << count | word >> (32 - count);
}

/* A macro, so that every index is a constant even where the compiler optimises for size. */
#define QUARTER_ROUND(a, b, c, d)                                                                  \
    x[b] ^= rotate_left(x[a] + x[d], 7);                                                           \
    x[c] ^= rotate_left(x[b] + x[a], 9);                                                           \
    x[d] ^= rotate_left(x[c] + x[b], 13);                                                          \
    x[a] ^= rotate_left(x[d] + x[c], 18)

static void double_round(uint32_t x[WORDS])
{
    QUARTER_ROUND(0, 4, 8, 12);
    QUARTER_ROUND(5, 9, 13, 1);
    QUARTER_ROUND(10, 14, 2, 6);
    QUARTER_ROUND(15, 3, 7, 11);
    QUARTER_ROUND(0, 1, 2, 3);
    QUARTER_ROUND(5, 6, 7, 4);
    QUARTER_ROUND(10, 11, 8, 9);
    QUARTER_ROUND(15, 12, 13, 14);
}

static void load_words(uint32_t *words, const uint8_t *bytes, size_t count)
{
    for (; count > 0; count--, bytes += 4) {
        *words++ = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                   (uint32_t)bytes[3] << 24;
    }
}

void tnl_salsa20_block(uint8_t out[64], const uint8_t key[32], const uint8_t nonce[8],
                       const uint8_t counter[8])
{
    uint32_t state[2][WORDS];
    uint32_t *input = state[0];
    uint32_t *mixed = state[1];
    input[0] = 0x61707865; /* "expand 32-byte k" */
    input[5] = 0x3320646e;
    input[10] = 0x79622d32;
    input[15] = 0x6b206574;
    load_words(input + 1, key, 4);
    load_words(input + 6, nonce, 2);
    load_words(input + 8, counter, 2);
    load_words(input + 11, key + 16, 4);
    tnl_copy(mixed, input, sizeof state[0]);
    for (unsigned round = 0; round < ROUNDS; round += 2) {
        double_round(mixed);
    }
    for (size_t i = 0; i < WORDS; i++) {
        tnl_store(out + 4 * i, mixed[i] + input[i], 4);
    }
    tnl_wipe(state, sizeof state);
}
