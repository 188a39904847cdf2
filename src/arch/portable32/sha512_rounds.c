#include <stddef.h>

#include "arch/backend.h"
#include "base/halves.h"

enum { HIGH = TNL_HIGH, LOW = TNL_LOW };

static void add_word(uint32_t sum[2], const uint32_t word[2])
{
    tnl_add_halves(sum, word[HIGH], word[LOW]);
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
static uint32_t *scheduled(uint32_t *block, size_t index)
{
    return block + 2 * (index % 16);
}

static void extend_schedule(uint32_t *block, size_t round)
{
    uint32_t *word = scheduled(block, round);
    const uint32_t *x = scheduled(block, round - 15);
    tnl_add_halves(word, half_sigma0(x[HIGH], x[LOW]),
                   half_sigma0(x[LOW], x[HIGH]) ^ x[HIGH] << 25);
    x = scheduled(block, round - 2);
    tnl_add_halves(word, half_sigma1(x[HIGH], x[LOW]),
                   half_sigma1(x[LOW], x[HIGH]) ^ x[HIGH] << 26);
    add_word(word, scheduled(block, round - 7));
}

/* The variables a to h stay in place, and their names move round. */
static void run_round(uint32_t *work, uint32_t *block, const uint32_t *constants, size_t round)
{
#define VARIABLE(index) (work + 2 * (((index) - round) % 8))
    uint32_t *h = VARIABLE(7);
    const uint32_t *x = VARIABLE(4);
    const uint32_t *y = VARIABLE(5);
    const uint32_t *z = VARIABLE(6);
    tnl_add_halves(h, half_sum1(x[HIGH], x[LOW]), half_sum1(x[LOW], x[HIGH]));
    tnl_add_halves(h, z[HIGH] ^ (x[HIGH] & (y[HIGH] ^ z[HIGH])),
                   z[LOW] ^ (x[LOW] & (y[LOW] ^ z[LOW])));
    add_word(h, constants + 2 * round);
    add_word(h, scheduled(block, round));
    add_word(VARIABLE(3), h);
    x = VARIABLE(0);
    y = VARIABLE(1);
    z = VARIABLE(2);
    tnl_add_halves(h, half_sum0(x[HIGH], x[LOW]), half_sum0(x[LOW], x[HIGH]));
    tnl_add_halves(h, (x[HIGH] & y[HIGH]) | (z[HIGH] & (x[HIGH] | y[HIGH])),
                   (x[LOW] & y[LOW]) | (z[LOW] & (x[LOW] | y[LOW])));
#undef VARIABLE
}

void tnl_sha512_rounds(uint32_t work[16], uint32_t block[32], const uint32_t constants[32],
                       unsigned extend)
{
    for (size_t round = 0; round < 16; round++) {
        if (extend) {
            extend_schedule(block, round);
        }
        run_round(work, block, constants, round);
    }
}
