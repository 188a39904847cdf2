#include "symmetric/sha256.h"

#include "base/bytes.h"

enum { ROUNDS = 64 };

static const uint32_t initial[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

static const uint32_t constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

/* The block holds the last sixteen words of the schedule. */
static uint32_t schedule(uint32_t words[16], size_t round)
{
    if (round >= 16) {
        uint32_t x = words[(round - 15) % 16];
        uint32_t y = words[(round - 2) % 16];
        words[round % 16] += (tnl_rotate_right(x, 7) ^ tnl_rotate_right(x, 18) ^ x >> 3) +
                             (tnl_rotate_right(y, 17) ^ tnl_rotate_right(y, 19) ^ y >> 10) +
                             words[(round - 7) % 16];
    }
    return words[round % 16];
}

/* The variables a to h slide down the work's upper half, and go back up every eight rounds. */
static void compress(tnl_hash *hash)
{
    tnl_hash_begin_block(hash);
    uint32_t *v = hash->work;
    for (size_t round = 0; round < ROUNDS; round++) {
        if (v == hash->work) {
            tnl_copy(v + 8, v, 32);
            v += 8;
        }
        uint32_t e = v[4];
        uint32_t sum =
            schedule(hash->block.words, round) + constants[round] + v[7] +
            (tnl_rotate_right(e, 6) ^ tnl_rotate_right(e, 11) ^ tnl_rotate_right(e, 25)) +
            (v[6] ^ (e & (v[5] ^ v[6])));
        v[3] += sum;
        uint32_t a = v[0];
        sum += (tnl_rotate_right(a, 2) ^ tnl_rotate_right(a, 13) ^ tnl_rotate_right(a, 22)) +
               ((a & v[1]) | (v[2] & (a | v[1])));
        *--v = sum;
    }
    for (size_t i = 0; i < 8; i++) {
        hash->chain[i] += v[i];
    }
}

const tnl_hash_function tnl_sha256 = {compress, initial, 32, 8};
