/* ChaCha20, Poly1305 and their AEAD, of RFC 8439. Time depends on sizes and on alignment. */
#ifndef TNL_SYMMETRIC_CHACHAPOLY_H
#define TNL_SYMMETRIC_CHACHAPOLY_H

#include <stdbool.h>
#include <stddef.h>

#include "arch/backend.h"

#define TNL_CHACHA_NONCE_SIZE 12

typedef struct {
    uint32_t input[16];
} tnl_chacha;

void tnl_chacha_start(tnl_chacha *chacha, const uint8_t key[32],
                      const uint8_t nonce[TNL_CHACHA_NONCE_SIZE], uint32_t counter);
/* Adds the key stream to data. Each call starts on a new block. */
void tnl_chacha_xor(tnl_chacha *chacha, uint8_t *data, size_t size);

/* The next block of the key stream. Unlike tnl_chacha_xor it keeps no block of its own, so its
 * frames stay within reach of the stack wipe even below a caller that has one. */
void tnl_chacha_stream(tnl_chacha *chacha, uint32_t block[16]);

typedef struct {
    tnl_poly1305_state state;
    uint32_t s[4];
} tnl_poly1305;

void tnl_poly1305_start(tnl_poly1305 *poly, const uint8_t key[32]);
/* Fills the last block with zeros, as the AEAD does. */
void tnl_poly1305_absorb(tnl_poly1305 *poly, const uint8_t *data, size_t size);
void tnl_poly1305_finish(tnl_poly1305 *poly, uint8_t tag[16]);

typedef struct {
    tnl_chacha chacha;
    tnl_poly1305 poly;
    uint32_t associated_size, size;
} tnl_chachapoly;

/* Call these four in order. crypt works in place, and may be repeated after a multiple of 64 bytes.
 * finish writes the tag or checks it, and wipes the state. */
void tnl_chachapoly_start(tnl_chachapoly *aead, const uint8_t key[32],
                          const uint8_t nonce[TNL_CHACHA_NONCE_SIZE]);
void tnl_chachapoly_associate(tnl_chachapoly *aead, const uint8_t *data, size_t size);
void tnl_chachapoly_crypt(tnl_chachapoly *aead, bool sending, uint8_t *data, size_t size);
bool tnl_chachapoly_finish(tnl_chachapoly *aead, bool sending, uint8_t tag[16]);

/* Noise's REKEY. The two may be the same. */
void tnl_chachapoly_rekey(uint8_t next[32], const uint8_t key[32]);

#endif
