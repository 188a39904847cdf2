#include "base/bytes.h"
#include "symmetric/chachapoly.h"
#include "symmetric/hash.h"

enum { BLOCK_SIZE = 64, KEY = 4, COUNTER = 12, NONCE = 13 };

static void load_words(uint32_t *words, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        words[i] = tnl_load(bytes + 4 * i, 4);
    }
}

void tnl_chacha_start(tnl_chacha *chacha, const uint8_t key[32],
                      const uint8_t nonce[TNL_CHACHA_NONCE_SIZE], uint32_t counter)
{
    load_words(chacha->input, (const uint8_t *)"expand 32-byte k", 4);
    load_words(chacha->input + KEY, key, 8);
    chacha->input[COUNTER] = counter;
    load_words(chacha->input + NONCE, nonce, 3);
}

static void quarter_round(uint32_t *first, uint32_t *second, uint32_t *third, uint32_t *fourth)
{
    uint32_t b = *second;
    uint32_t a = *first + b;
    uint32_t d = tnl_rotate_right(*fourth ^ a, 32 - 16);
    uint32_t c = *third + d;
    b = tnl_rotate_right(b ^ c, 32 - 12);
    *first = a += b;
    *fourth = d = tnl_rotate_right(d ^ a, 32 - 8);
    *third = c += d;
    *second = tnl_rotate_right(b ^ c, 32 - 7);
}

static void permute(uint32_t x[16])
{
    for (unsigned round = 0; round < 20; round += 2) {
        for (size_t i = 0; i < 4; i++) {
            quarter_round(x + i, x + 4 + i, x + 8 + i, x + 12 + i);
        }
        quarter_round(x + 0, x + 5, x + 10, x + 15);
        quarter_round(x + 1, x + 6, x + 11, x + 12);
        quarter_round(x + 2, x + 7, x + 8, x + 13);
        quarter_round(x + 3, x + 4, x + 9, x + 14);
    }
}

void tnl_chacha_xor(tnl_chacha *chacha, uint8_t *data, size_t size)
{
    uint32_t block[16];
    while (size > 0) {
        tnl_copy(block, chacha->input, sizeof block);
        permute(block);
        for (size_t i = 0; i < BLOCK_SIZE / 4 && size > 0; i++) {
            uint32_t word = block[i] + chacha->input[i];
            for (unsigned left = 4; left > 0 && size > 0; left--, size--) {
                *data++ ^= (uint8_t)word;
                word >>= 8;
            }
        }
        chacha->input[COUNTER]++;
    }
    tnl_wipe(block, sizeof block);
}
