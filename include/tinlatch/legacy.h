/* Groups for existing deployments and for comparison with their papers. They are in a library of
 * their own, libtinlatch-legacy.a, which goes before libtinlatch.a when linking. New designs should
 * use none of them. Outputs are zeroed on error. */
#ifndef TINLATCH_LEGACY_H
#define TINLATCH_LEGACY_H

#include <stddef.h>
#include <stdint.h>

#include "status.h"
#include "suites.h"

#ifdef __cplusplus
extern "C" {
#endif

/* sp160, with about 80 bits of security: y^2 = x^3 - 3x + 5878 over the shifting prime
 * 200 * 2^152 - 1, with a base point at x = 6. Public keys and shared secrets are x-coordinates,
 * and like secrets they are little-endian. */
#define TNL_DH_sp160_KEY 20
#define TNL_DH_sp160_SECRET 20
#define TNL_DH_sp160_SHARED 20
#define TNL_DH_sp160_JOB 124
extern const tnl_dh tnl_dh_sp160;

/* TNL_ERR_POINT unless the peer's key is below the prime and on the curve, and for a secret that
 * has no public key. */
tnl_status tnl_sp160(uint8_t shared[20], const uint8_t secret[20], const uint8_t peer[20]);

/* A secret is any 20 random bytes. TNL_ERR_KEY if it is zero or the group's order. */
tnl_status tnl_sp160_public_key(uint8_t public_key[20], const uint8_t secret[20]);

/* Curve19119 of Haase and Labrique: about 94 bits of security. Numbers are little-endian. */
extern const tnl_dh tnl_dh_x19119;
#define TNL_DH_x19119_KEY 24
#define TNL_DH_x19119_SECRET 24
#define TNL_DH_x19119_SHARED 24
#define TNL_DH_x19119_JOB 200

/* TNL_ERR_POINT if the result is zero. */
tnl_status tnl_x19119(uint8_t shared[24], const uint8_t secret[24], const uint8_t peer[24]);

/* The public key of a secret, which is any 24 random bytes. */
tnl_status tnl_x19119_public_key(uint8_t public_key[24], const uint8_t secret[24]);

/* Finite fields. Numbers are big-endian; keys and shared secrets are padded to the size of p. */
#define TNL_FFDH_MIN_SIZE 32
#define TNL_FFDH_MAX_SIZE 1024
#define TNL_FFDH_JOB(size) (21U * (size) + 64)

/* RFC 7919: about 103 bits of security. */
extern const tnl_dh tnl_dh_ffdhe2048;
#define TNL_DH_ffdhe2048_KEY 256
#define TNL_DH_ffdhe2048_SECRET 32
#define TNL_DH_ffdhe2048_SHARED 256
#define TNL_DH_ffdhe2048_JOB TNL_FFDH_JOB(256)

/* RFC 7919: about 125 bits of security. */
extern const tnl_dh tnl_dh_ffdhe3072;
#define TNL_DH_ffdhe3072_KEY 384
#define TNL_DH_ffdhe3072_SECRET 40
#define TNL_DH_ffdhe3072_SHARED 384
#define TNL_DH_ffdhe3072_JOB TNL_FFDH_JOB(384)

/* RFC 7919: about 150 bits of security. */
extern const tnl_dh tnl_dh_ffdhe4096;
#define TNL_DH_ffdhe4096_KEY 512
#define TNL_DH_ffdhe4096_SECRET 48
#define TNL_DH_ffdhe4096_SHARED 512
#define TNL_DH_ffdhe4096_JOB TNL_FFDH_JOB(512)

/* RFC 7919: about 175 bits of security. */
extern const tnl_dh tnl_dh_ffdhe6144;
#define TNL_DH_ffdhe6144_KEY 768
#define TNL_DH_ffdhe6144_SECRET 48
#define TNL_DH_ffdhe6144_SHARED 768
#define TNL_DH_ffdhe6144_JOB TNL_FFDH_JOB(768)

/* RFC 7919: about 192 bits of security. */
extern const tnl_dh tnl_dh_ffdhe8192;
#define TNL_DH_ffdhe8192_KEY 1024
#define TNL_DH_ffdhe8192_SECRET 56
#define TNL_DH_ffdhe8192_SHARED 1024
#define TNL_DH_ffdhe8192_JOB TNL_FFDH_JOB(1024)

/* RFC 5114: about 73 bits of security. */
extern const tnl_dh tnl_dh_rfc5114p1024q160;
#define TNL_DH_rfc5114p1024q160_KEY 128
#define TNL_DH_rfc5114p1024q160_SECRET 20
#define TNL_DH_rfc5114p1024q160_SHARED 128
#define TNL_DH_rfc5114p1024q160_JOB TNL_FFDH_JOB(128)

/* RFC 5114: about 103 bits of security. */
extern const tnl_dh tnl_dh_rfc5114p2048q224;
#define TNL_DH_rfc5114p2048q224_KEY 256
#define TNL_DH_rfc5114p2048q224_SECRET 28
#define TNL_DH_rfc5114p2048q224_SHARED 256
#define TNL_DH_rfc5114p2048q224_JOB TNL_FFDH_JOB(256)

/* RFC 5114: about 103 bits of security. */
extern const tnl_dh tnl_dh_rfc5114p2048q256;
#define TNL_DH_rfc5114p2048q256_KEY 256
#define TNL_DH_rfc5114p2048q256_SECRET 32
#define TNL_DH_rfc5114p2048q256_SHARED 256
#define TNL_DH_rfc5114p2048q256_JOB TNL_FFDH_JOB(256)

/* A group of your own. Never take one from a peer. */
typedef struct {
    const char *name; /* as in a protocol name */
    const uint8_t *p; /* a prime whose top bit is set */
    const uint8_t *g;
    const uint8_t *q; /* the prime order of g; NULL only if (p - 1)/2 is prime */
    uint16_t size;    /* of p: a multiple of 8, from TNL_FFDH_MIN_SIZE to TNL_FFDH_MAX_SIZE */
    uint16_t g_size;
    uint16_t q_size;
    uint16_t secret_size; /* from 20 to size, and twice the security level or more */
} tnl_ffdh_group;

#define TNL_FFDH_DESCRIPTOR_SIZE (8 * sizeof(void *) + 8)

/* Builds a group's descriptor in TNL_FFDH_DESCRIPTOR_SIZE bytes of memory, at any address. Memory
 * and group must outlast it. TNL_ERR_ARGUMENT if a size is wrong or p is even; but nothing here
 * tests for primes, which the Python package does. */
tnl_status tnl_ffdh_describe(const tnl_dh **dh, void *memory, size_t size,
                             const tnl_ffdh_group *group);

/* Any descriptor's public key and shared secret. The memory, at any address, takes the descriptor's
 * JOB size plus sizeof(void *), and is left wiped. TNL_ERR_POINT if the peer's key is invalid. */
tnl_status tnl_dh_public_key(const tnl_dh *dh, uint8_t *public_key, const uint8_t *secret,
                             void *memory, size_t size);
tnl_status tnl_dh_shared(const tnl_dh *dh, uint8_t *shared, const uint8_t *secret,
                         const uint8_t *peer, void *memory, size_t size);

#ifdef __cplusplus
}
#endif

#endif
