#include "symmetric/hkdf.h"

#include "base/bytes.h"

enum { INNER_KEY, INNER_DATA, INNER_DIGEST, OUTER_KEY, OUTER_DATA, OUTER_DIGEST, STAGES };

static bool absorb_key(tnl_hmac *job, const uint8_t *key, size_t key_size, uint8_t pad)
{
    uint8_t block[TNL_MAX_BLOCK_SIZE];
    size_t size = 2 * (size_t)job->function->digest_size;
    for (size_t i = 0; i < size; i++) {
        block[i] = i < key_size ? key[i] ^ pad : pad;
    }
    tnl_hash_start(&job->hash, job->function);
    bool absorbed = tnl_hash_absorb(&job->hash, block, size); /* always, since it fits */
    tnl_wipe(block, size);
    return absorbed;
}

static bool run_stage(tnl_hmac *job, uint8_t *digest, const uint8_t *key, size_t key_size,
                      const uint8_t *data, size_t size)
{
    switch (job->stage) {
    case INNER_KEY:
        return absorb_key(job, key, key_size, 0x36);
    case INNER_DATA:
        return tnl_hash_absorb(&job->hash, data, size);
    case OUTER_KEY:
        return absorb_key(job, key, key_size, 0x5c);
    case OUTER_DATA:
        return tnl_hash_absorb(&job->hash, digest, job->function->digest_size);
    default:
        return tnl_hash_finish(&job->hash, digest);
    }
}

bool tnl_hmac_step(tnl_hmac *job, uint8_t *digest, const uint8_t *key, size_t key_size,
                   const uint8_t *data, size_t size)
{
    if (!run_stage(job, digest, key, key_size, data, size) || ++job->stage < STAGES) {
        return false;
    }
    job->stage = INNER_KEY;
    return true;
}

bool tnl_hkdf_step(tnl_hkdf *job, uint8_t *out, unsigned count, const uint8_t *salt,
                   const uint8_t *input, size_t size)
{
    size_t digest_size = job->hmac.function->digest_size;
    const uint8_t *key = salt;
    uint8_t *digest = job->key;
    if (job->digests > 0) {
        /* Each digest is that of the one before and a counter, which lies where it will go. */
        size_t before = job->digests > 1 ? digest_size : 0;
        key = job->key;
        digest = out;
        for (unsigned i = 1; i < job->digests; i++) {
            digest += digest_size;
        }
        input = digest - before;
        size = before + 1;
        if (job->hmac.stage == INNER_KEY) {
            *digest = job->digests;
        }
    }
    if (!tnl_hmac_step(&job->hmac, digest, key, digest_size, input, size) ||
        job->digests++ < count) {
        return false;
    }
    tnl_wipe(job, sizeof *job);
    return true;
}
