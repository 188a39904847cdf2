/* Groups for existing deployments and for comparison with their papers. They are in a library of
 * their own, libtinlatch-legacy.a, which goes before libtinlatch.a when linking. New designs should
 * use none of them. Outputs are zeroed on error. */
#ifndef TINLATCH_LEGACY_H
#define TINLATCH_LEGACY_H

#include <stdint.h>

#include "status.h"
#include "suites.h"

#ifdef __cplusplus
extern "C" {
#endif

/* sp160, with about 80 bits of security: y^2 = x^3 - 3x + 5878 over the shifting prime
 * 200 * 2^152 - 1, with a base point at x = 6. Public keys and shared secrets are x-coordinates,
 * and like secrets they are little-endian. */
#define TNL_DH_SP160_KEY 20
#define TNL_DH_SP160_SECRET 20
#define TNL_DH_SP160_SHARED 20
#define TNL_DH_SP160_JOB 124
extern const tnl_dh tnl_dh_sp160;

/* TNL_ERR_POINT unless the peer's key is below the prime and on the curve, and for a secret that
 * has no public key. */
tnl_status tnl_sp160(uint8_t shared[20], const uint8_t secret[20], const uint8_t peer[20]);

/* A secret is any 20 random bytes. TNL_ERR_KEY if it is zero or the group's order. */
tnl_status tnl_sp160_public_key(uint8_t public_key[20], const uint8_t secret[20]);

#ifdef __cplusplus
}
#endif

#endif
