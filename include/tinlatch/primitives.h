/* The arithmetic, as blocking calls. Outputs are zeroed on error. */
#ifndef TINLATCH_PRIMITIVES_H
#define TINLATCH_PRIMITIVES_H

#include <stdint.h>

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* X25519 of RFC 7748. TNL_ERR_POINT if the result is zero. */
tnl_status tnl_x25519(uint8_t shared[32], const uint8_t secret[32], const uint8_t peer[32]);

/* The X25519 public key of a secret, which is any 32 random bytes. */
tnl_status tnl_x25519_public_key(uint8_t public_key[32], const uint8_t secret[32]);

/* The Julia public key of a secret, which is any 32 random bytes. TNL_ERR_KEY if the secret is a
 * multiple of the group's order, as all zeros are. A Julia key must never sign. */
tnl_status tnl_julia_public_key(uint8_t public_key[32], const uint8_t secret[32]);

#define TNL_JULIA_PREPARED_SIZE 32
#define TNL_JULIA_TABLE_SIZE 768

/* Checks a peer's public key fully and makes the fields of its tnl_peer; table may be NULL.
 * TNL_ERR_POINT unless the key is the canonical encoding of a point of prime order.
 *
 * Both outputs are stored formats, the same on every target. Each number in them is reduced mod
 * 2^255 - 19 and takes 32 bytes, little-endian. For the key S = (x, y), prepared is 1/x. The table
 * has eight entries of three numbers: (y + x)/2, (y - x)/2 and d*x*y. Entry n is that of the point
 * (2^99 +- 2^66 +- 2^33 +- 1) * S, where bits 2, 1 and 0 of n give the signs in turn, 1 for plus.
 */
tnl_status tnl_julia_prepare(uint8_t prepared[TNL_JULIA_PREPARED_SIZE], uint8_t *table,
                             const uint8_t public_key[32]);

/* For power-on: checks X25519, the field arithmetic, and sealing and opening over Xoodoo,
 * against known answers. It takes about as long as one X25519. TNL_OK or TNL_ERR_SELF_TEST. */
tnl_status tnl_self_test(void);

#ifdef __cplusplus
}
#endif

#endif
