#include "tinlatch/primitives.h"

#include "base/bytes.h"
#include "base/stack.h"
#include "curve/keygen.h"
#include "curve/prepare.h"
#include "curve/x25519.h"

TNL_STATIC_ASSERT(table_size,
                  TNL_JULIA_TABLE_SIZE == TNL_COMB_ENTRIES * TNL_COMB_ENTRY_FIELDS * 32);

/* A required pointer is NULL. Like any error, that zeroes the outputs which are there. */
static tnl_status missing(uint8_t *out, size_t size)
{
    if (out != NULL) {
        tnl_wipe(out, size);
    }
    return TNL_ERR_ARGUMENT;
}

static tnl_status conclude(bool valid, tnl_status error)
{
    tnl_wipe_stack();
    return valid ? TNL_OK : error;
}

tnl_status tnl_x25519(uint8_t shared[32], const uint8_t secret[32], const uint8_t peer[32])
{
    if (shared == NULL || secret == NULL || peer == NULL) {
        return missing(shared, 32);
    }
    tnl_x25519_job job;
    tnl_x25519_start(&job, secret, peer);
    while (!tnl_x25519_step(&job)) {
    }
    return conclude(tnl_x25519_finish(shared, &job), TNL_ERR_POINT);
}

static void multiply_base(tnl_keygen_job *job, const uint8_t scalar[32])
{
    tnl_keygen_start(job, scalar);
    while (!tnl_keygen_step(job)) {
    }
}

tnl_status tnl_x25519_public_key(uint8_t public_key[32], const uint8_t secret[32])
{
    if (public_key == NULL || secret == NULL) {
        return missing(public_key, 32);
    }
    tnl_keygen_job job;
    uint8_t scalar[32];
    tnl_copy(scalar, secret, sizeof scalar);
    tnl_x25519_clamp(scalar);
    multiply_base(&job, scalar);
    tnl_wipe(scalar, sizeof scalar);
    return conclude(tnl_keygen_finish_u(public_key, &job), TNL_ERR_KEY);
}

tnl_status tnl_julia_public_key(uint8_t public_key[32], const uint8_t secret[32])
{
    if (public_key == NULL || secret == NULL) {
        return missing(public_key, 32);
    }
    tnl_keygen_job job;
    multiply_base(&job, secret);
    return conclude(tnl_keygen_finish(public_key, &job), TNL_ERR_KEY);
}

tnl_status tnl_julia_prepare(uint8_t prepared[TNL_JULIA_PREPARED_SIZE], uint8_t *table,
                             const uint8_t public_key[32])
{
    if (prepared == NULL || public_key == NULL) {
        missing(table, TNL_JULIA_TABLE_SIZE);
        return missing(prepared, TNL_JULIA_PREPARED_SIZE);
    }
    tnl_prepare_job job;
    tnl_prepare_start(&job, table, public_key);
    while (!tnl_prepare_step(&job)) {
    }
    return tnl_prepare_finish(prepared, &job) ? TNL_OK : TNL_ERR_POINT;
}
