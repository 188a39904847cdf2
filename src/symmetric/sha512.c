/* Each 64-bit word is two halves, the high one first: on small cores a compiler's own 64-bit sums
 * branch on the carry, and its shifts call into libgcc. */
#include "symmetric/sha512.h"

enum { ROUNDS = 80, ROUNDS_PER_SLICE = 16, HIGH = 0, LOW = 1 };

static const uint32_t initial[16] = {
    0x6a09e667, 0xf3bcc908, 0xbb67ae85, 0x84caa73b, 0x3c6ef372, 0xfe94f82b, 0xa54ff53a, 0x5f1d36f1,
    0x510e527f, 0xade682d1, 0x9b05688c, 0x2b3e6c1f, 0x1f83d9ab, 0xfb41bd6b, 0x5be0cd19, 0x137e2179};

static const uint32_t constants[2 * ROUNDS] = {
    0x428a2f98, 0xd728ae22, 0x71374491, 0x23ef65cd, 0xb5c0fbcf, 0xec4d3b2f, 0xe9b5dba5, 0x8189dbbc,
    0x3956c25b, 0xf348b538, 0x59f111f1, 0xb605d019, 0x923f82a4, 0xaf194f9b, 0xab1c5ed5, 0xda6d8118,
    0xd807aa98, 0xa3030242, 0x12835b01, 0x45706fbe, 0x243185be, 0x4ee4b28c, 0x550c7dc3, 0xd5ffb4e2,
    0x72be5d74, 0xf27b896f, 0x80deb1fe, 0x3b1696b1, 0x9bdc06a7, 0x25c71235, 0xc19bf174, 0xcf692694,
    0xe49b69c1, 0x9ef14ad2, 0xefbe4786, 0x384f25e3, 0x0fc19dc6, 0x8b8cd5b5, 0x240ca1cc, 0x77ac9c65,
    0x2de92c6f, 0x592b0275, 0x4a7484aa, 0x6ea6e483, 0x5cb0a9dc, 0xbd41fbd4, 0x76f988da, 0x831153b5,
    0x983e5152, 0xee66dfab, 0xa831c66d, 0x2db43210, 0xb00327c8, 0x98fb213f, 0xbf597fc7, 0xbeef0ee4,
    0xc6e00bf3, 0x3da88fc2, 0xd5a79147, 0x930aa725, 0x06ca6351, 0xe003826f, 0x14292967, 0x0a0e6e70,
    0x27b70a85, 0x46d22ffc, 0x2e1b2138, 0x5c26c926, 0x4d2c6dfc, 0x5ac42aed, 0x53380d13, 0x9d95b3df,
    0x650a7354, 0x8baf63de, 0x766a0abb, 0x3c77b2a8, 0x81c2c92e, 0x47edaee6, 0x92722c85, 0x1482353b,
    0xa2bfe8a1, 0x4cf10364, 0xa81a664b, 0xbc423001, 0xc24b8b70, 0xd0f89791, 0xc76c51a3, 0x0654be30,
    0xd192e819, 0xd6ef5218, 0xd6990624, 0x5565a910, 0xf40e3585, 0x5771202a, 0x106aa070, 0x32bbd1b8,
    0x19a4c116, 0xb8d2d0c8, 0x1e376c08, 0x5141ab53, 0x2748774c, 0xdf8eeb99, 0x34b0bcb5, 0xe19b48a8,
    0x391c0cb3, 0xc5c95a63, 0x4ed8aa4a, 0xe3418acb, 0x5b9cca4f, 0x7763e373, 0x682e6ff3, 0xd6b2b8a3,
    0x748f82ee, 0x5defb2fc, 0x78a5636f, 0x43172f60, 0x84c87814, 0xa1f0ab72, 0x8cc70208, 0x1a6439ec,
    0x90befffa, 0x23631e28, 0xa4506ceb, 0xde82bde9, 0xbef9a3f7, 0xb2c67915, 0xc67178f2, 0xe372532b,
    0xca273ece, 0xea26619c, 0xd186b8c7, 0x21c0c207, 0xeada7dd6, 0xcde0eb1e, 0xf57d4f7f, 0xee6ed178,
    0x06f067aa, 0x72176fba, 0x0a637dc5, 0xa2c898a6, 0x113f9804, 0xbef90dae, 0x1b710b35, 0x131c471b,
    0x28db77f5, 0x23047d84, 0x32caab7b, 0x40c72493, 0x3c9ebe0a, 0x15c9bebc, 0x431d67c4, 0x9c100d4c,
    0x4cc5d4be, 0xcb3e42b6, 0x597f299c, 0xfc657e2a, 0x5fcb6fab, 0x3ad6faec, 0x6c44198c, 0x4a475817};

static void add(uint32_t sum[2], uint32_t high, uint32_t low)
{
    uint32_t before = sum[LOW];
    uint32_t after = before + low;
    sum[LOW] = after;
    sum[HIGH] += high + (((before & low) | ((before | low) & ~after)) >> 31);
}

static void add_word(uint32_t sum[2], const uint32_t word[2])
{
    add(sum, word[HIGH], word[LOW]);
}

/* One half of a word that is rotated right by 1 to 31 bits; with the halves exchanged, by 32 more.
 */
#define ROTATE(own, other, count) ((own) >> (count) | (other) << (32 - (count)))

static uint32_t half_sum0(uint32_t own, uint32_t other)
{
    return ROTATE(own, other, 28) ^ ROTATE(other, own, 2) ^ ROTATE(other, own, 7);
}

static uint32_t half_sum1(uint32_t own, uint32_t other)
{
    return ROTATE(own, other, 14) ^ ROTATE(own, other, 18) ^ ROTATE(other, own, 9);
}

/* These two leave out what their shift carries from the high half to the low. */
static uint32_t half_sigma0(uint32_t own, uint32_t other)
{
    return ROTATE(own, other, 1) ^ ROTATE(own, other, 8) ^ own >> 7;
}

static uint32_t half_sigma1(uint32_t own, uint32_t other)
{
    return ROTATE(own, other, 19) ^ ROTATE(other, own, 29) ^ own >> 6;
}

/* The block holds the last sixteen words of the schedule. */
static uint32_t *scheduled(tnl_hash *hash, size_t index)
{
    return hash->block.words + 2 * (index % 16);
}

static void extend_schedule(tnl_hash *hash, size_t round)
{
    uint32_t *word = scheduled(hash, round);
    const uint32_t *x = scheduled(hash, round - 15);
    add(word, half_sigma0(x[HIGH], x[LOW]), half_sigma0(x[LOW], x[HIGH]) ^ x[HIGH] << 25);
    x = scheduled(hash, round - 2);
    add(word, half_sigma1(x[HIGH], x[LOW]), half_sigma1(x[LOW], x[HIGH]) ^ x[HIGH] << 26);
    add_word(word, scheduled(hash, round - 7));
}

/* The variables a to h stay in place, and their names move round. */
static void run_round(tnl_hash *hash, size_t round)
{
#define VARIABLE(index) (hash->work + 2 * (((index) - round) % 8))
    uint32_t *h = VARIABLE(7);
    const uint32_t *x = VARIABLE(4);
    const uint32_t *y = VARIABLE(5);
    const uint32_t *z = VARIABLE(6);
    add(h, half_sum1(x[HIGH], x[LOW]), half_sum1(x[LOW], x[HIGH]));
    add(h, z[HIGH] ^ (x[HIGH] & (y[HIGH] ^ z[HIGH])), z[LOW] ^ (x[LOW] & (y[LOW] ^ z[LOW])));
    add_word(h, constants + 2 * round);
    add_word(h, scheduled(hash, round));
    add_word(VARIABLE(3), h);
    x = VARIABLE(0);
    y = VARIABLE(1);
    z = VARIABLE(2);
    add(h, half_sum0(x[HIGH], x[LOW]), half_sum0(x[LOW], x[HIGH]));
    add(h, (x[HIGH] & y[HIGH]) | (z[HIGH] & (x[HIGH] | y[HIGH])),
        (x[LOW] & y[LOW]) | (z[LOW] & (x[LOW] | y[LOW])));
#undef VARIABLE
}

static void compress(tnl_hash *hash)
{
    size_t round = hash->round;
    if (round == 0) {
        tnl_hash_begin_block(hash);
    }
    do {
        if (round >= 16) {
            extend_schedule(hash, round);
        }
        run_round(hash, round);
    } while (++round % ROUNDS_PER_SLICE != 0);
    if (round == ROUNDS) {
        round = 0;
        for (size_t i = 0; i < 16; i += 2) {
            add_word(hash->chain + i, hash->work + i);
        }
    }
    hash->round = (uint8_t)round;
}

const tnl_hash_function tnl_sha512 = {compress, initial, 64, 16};
