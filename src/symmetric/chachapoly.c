#include "symmetric/chachapoly.h"

#include "base/bytes.h"
#include "base/stack.h"
#include "symmetric/cipher.h"

enum { BLOCK_SIZE = 16 };

void tnl_chachapoly_start(tnl_chachapoly *aead, const uint8_t key[32],
                          const uint8_t nonce[TNL_CHACHA_NONCE_SIZE])
{
    uint32_t one_time_key[16];
    tnl_chacha_start(&aead->chacha, key, nonce, 0);
    tnl_chacha_stream(&aead->chacha, one_time_key);
    tnl_poly1305_start(&aead->poly, (const uint8_t *)one_time_key);
    tnl_wipe(one_time_key, sizeof one_time_key);
    aead->associated_size = 0;
    aead->size = 0;
}

void tnl_chachapoly_associate(tnl_chachapoly *aead, const uint8_t *data, size_t size)
{
    tnl_poly1305_absorb(&aead->poly, data, size);
    aead->associated_size = (uint32_t)size;
}

void tnl_chachapoly_crypt(tnl_chachapoly *aead, bool sending, uint8_t *data, size_t size)
{
    if (!sending) {
        tnl_poly1305_absorb(&aead->poly, data, size);
    }
    tnl_chacha_xor(&aead->chacha, data, size);
    if (sending) {
        tnl_poly1305_absorb(&aead->poly, data, size);
    }
    aead->size += (uint32_t)size;
}

bool tnl_chachapoly_finish(tnl_chachapoly *aead, bool sending, uint8_t tag[16])
{
    uint32_t words[BLOCK_SIZE / 4];
    uint8_t *block = (uint8_t *)words;
    tnl_wipe(block, BLOCK_SIZE);
    tnl_store(block, aead->associated_size, 4);
    tnl_store(block + 8, aead->size, 4);
    tnl_poly1305_absorb(&aead->poly, block, BLOCK_SIZE);
    tnl_poly1305_finish(&aead->poly, sending ? tag : block);
    bool right = sending || tnl_equal(block, tag, BLOCK_SIZE);
    tnl_wipe(block, BLOCK_SIZE);
    tnl_wipe(aead, sizeof *aead);
    tnl_wipe_stack(); /* Poly1305 runs deeper than a caller's wipe reaches */
    return right;
}

void tnl_chachapoly_rekey(uint8_t next[32], const uint8_t key[32])
{
    static const uint8_t nonce[TNL_CHACHA_NONCE_SIZE] = {0,    0,    0,    0,    0xff, 0xff,
                                                         0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
    tnl_chacha chacha;
    tnl_chacha_start(&chacha, key, nonce, 1);
    tnl_wipe(next, 32);
    tnl_chacha_xor(&chacha, next, 32);
    tnl_wipe(&chacha, sizeof chacha);
    tnl_wipe_stack();
}

/* Records. A key is the secret itself, and a nonce is the low half of Noise's counter. */

static bool run_record(const tnl_cipher_key *key, const uint8_t nonce[4], uint8_t *data,
                       size_t size, bool sending)
{
    uint8_t long_nonce[TNL_CHACHA_NONCE_SIZE];
    tnl_wipe(long_nonce, sizeof long_nonce);
    tnl_copy(long_nonce + 4, nonce, 4);
    tnl_chachapoly aead;
    tnl_chachapoly_start(&aead, (const uint8_t *)key, long_nonce);
    tnl_chachapoly_crypt(&aead, sending, data, size);
    return tnl_chachapoly_finish(&aead, sending, data + size);
}

static void next_secret(uint8_t secret[TNL_SECRET_SIZE], const tnl_cipher_key *key)
{
    tnl_chachapoly_rekey(secret, (const uint8_t *)key);
}

static void seal_record(const tnl_cipher_key *key, const uint8_t nonce[4], uint8_t *data,
                        size_t size)
{
    run_record(key, nonce, data, size, true);
}

static bool open_record(const tnl_cipher_key *key, const uint8_t nonce[4], uint8_t *data,
                        size_t size)
{
    return run_record(key, nonce, data, size, false);
}

const tnl_cipher tnl_cipher_chachapoly = {tnl_cipher_keep_secret, next_secret, seal_record,
                                          open_record};
