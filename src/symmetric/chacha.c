#include "base/bytes.h"
#include "base/words.h"
#include "symmetric/chachapoly.h"

enum { BLOCK_SIZE = 64, KEY = 4, COUNTER = 12, NONCE = 13 };

static void load_words(uint32_t *words, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++, bytes += 4) {
        words[i] = TNL_LITTLE_ENDIAN(bytes);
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

void tnl_chacha_stream(tnl_chacha *chacha, uint32_t block[16])
{
    tnl_wipe(block, BLOCK_SIZE);
    tnl_chacha_block((uint8_t *)block, chacha->input);
    chacha->input[COUNTER]++;
}

/* For a part of a block, or one at an address that the back end cannot take. */
static void xor_bytes(const tnl_chacha *chacha, uint8_t *data, size_t size)
{
    uint32_t words[BLOCK_SIZE / 4];
    uint8_t *stream = (uint8_t *)words;
    tnl_wipe(words, sizeof words);
    tnl_chacha_block(stream, chacha->input);
    for (size_t i = 0; i < size; i++) {
        data[i] ^= stream[i];
    }
    tnl_wipe(words, sizeof words);
}

void tnl_chacha_xor(tnl_chacha *chacha, uint8_t *data, size_t size)
{
    while (size > 0) {
        size_t count = size < BLOCK_SIZE ? size : BLOCK_SIZE;
        if (count == BLOCK_SIZE && tnl_takes_blocks_at(data)) {
            tnl_chacha_block(data, chacha->input);
        } else {
            xor_bytes(chacha, data, count);
        }
        chacha->input[COUNTER]++;
        data += count;
        size -= count;
    }
}
