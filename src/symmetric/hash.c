#include "symmetric/hash.h"

#include "base/bytes.h"

static size_t block_size(const tnl_hash *hash)
{
    return 2 * (size_t)hash->function->digest_size;
}

void tnl_hash_start(tnl_hash *hash, const tnl_hash_function *function)
{
    tnl_wipe(hash, offsetof(tnl_hash, chain));
    hash->function = function;
    tnl_copy(hash->chain, function->initial, function->digest_size);
}

void tnl_hash_begin_block(tnl_hash *hash)
{
    for (size_t i = 0; i < block_size(hash) / 4; i++) {
        const uint8_t *bytes = hash->block.bytes + 4 * i;
        hash->block.words[i] = (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 |
                               (uint32_t)bytes[2] << 8 | bytes[3];
    }
    tnl_copy(hash->work, hash->chain, hash->function->digest_size);
}

/* True once the block is used up. */
static bool compress(tnl_hash *hash)
{
    hash->function->compress(hash);
    if (hash->round != 0) {
        return false;
    }
    hash->filled = 0;
    return true;
}

bool tnl_hash_absorb(tnl_hash *hash, const uint8_t *data, size_t size)
{
    if (size == 0) {
        return true;
    }
    /* A full block waits for more data, since BLAKE2s must know which is the last. */
    if (hash->filled == block_size(hash) && !compress(hash)) {
        return false;
    }
    size_t count = block_size(hash) - hash->filled;
    if (count > size - hash->taken) {
        count = size - hash->taken;
    }
    tnl_copy(hash->block.bytes + hash->filled, data + hash->taken, count);
    hash->filled = (uint8_t)(hash->filled + count);
    hash->length += (uint32_t)count;
    hash->taken += count;
    if (hash->taken < size) {
        return false;
    }
    hash->taken = 0;
    return true;
}

static void pad(tnl_hash *hash)
{
    size_t length_size = hash->function->length_size;
    size_t room = block_size(hash) - hash->filled;
    uint8_t *end = hash->block.bytes + block_size(hash);
    tnl_wipe(end - room, room);
    if (length_size != 0 && !hash->marked && room > 0) {
        *(end - room--) = 0x80;
        hash->marked = true;
    }
    hash->last = room >= length_size;
    if (length_size != 0 && hash->last) {
        *--end = (uint8_t)(hash->length << 3);
        for (uint32_t rest = hash->length >> 5; rest != 0; rest >>= 8) {
            *--end = (uint8_t)rest;
        }
    }
}

bool tnl_hash_finish(tnl_hash *hash, uint8_t *digest)
{
    if (hash->round == 0) {
        pad(hash);
    }
    if (!compress(hash) || !hash->last) {
        return false;
    }
    size_t reversal = hash->function->length_size != 0 ? 3 : 0;
    for (size_t i = 0; i < hash->function->digest_size; i++) {
        digest[i ^ reversal] = (uint8_t)hash->chain[i / 4];
        hash->chain[i / 4] >>= 8;
    }
    tnl_wipe(hash, sizeof *hash);
    return true;
}
