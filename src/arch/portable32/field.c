/* Eight full limbs, for cores whose 32 x 32 -> 64-bit multiplication takes constant time.
 * Whatever passes 2^256 is folded back, since 2^256 = 38 mod p. */
#include "arch/backend.h"
#include "base/bytes.h"
#include "base/secret.h"

/* out += 38 * top, for top below 2^26. */
static void fold(tnl_field *out, uint32_t top)
{
    top *= 38;
    uint64_t sum = top;
    for (size_t i = 0; i < 8; i++) {
        sum += out->limb[i];
        out->limb[i] = (uint32_t)sum;
        sum >>= 32;
    }
    /* After a carry, out is below top, so this cannot carry again. */
    out->limb[0] += 38 & tnl_mask((uint32_t)sum);
}

/* row += a * factor over eight limbs; returns the ninth. */
static uint32_t add_row(uint32_t row[8], const uint32_t a[8], uint32_t factor)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < 8; i++) {
        sum += (uint64_t)a[i] * factor + row[i];
        row[i] = (uint32_t)sum;
        sum >>= 32;
    }
    return (uint32_t)sum;
}

void tnl_field_mul(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    uint32_t product[16];
    tnl_wipe(product, sizeof *out);
    for (size_t i = 0; i < 8; i++) {
        product[i + 8] = add_row(&product[i], a->limb, b->limb[i]);
    }
    tnl_copy(out, product, sizeof *out);
    fold(out, add_row(out->limb, &product[8], 38));
    tnl_wipe(product, sizeof product);
}

void tnl_field_square(tnl_field *out, const tnl_field *a)
{
    tnl_field_mul(out, a, a);
}

void tnl_field_add(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < 8; i++) {
        sum += (uint64_t)a->limb[i] + b->limb[i];
        out->limb[i] = (uint32_t)sum;
        sum >>= 32;
    }
    fold(out, (uint32_t)sum);
}

/* Adds 4p = (2^256 - 1) + (2^256 - 75). The first term complements b, and nothing borrows. */
void tnl_field_sub(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    uint64_t sum = 0;
    uint32_t bias = UINT32_MAX - 74;
    for (size_t i = 0; i < 8; i++) {
        sum += (uint64_t)a->limb[i] + ~b->limb[i] + bias;
        out->limb[i] = (uint32_t)sum;
        sum >>= 32;
        bias = UINT32_MAX;
    }
    fold(out, (uint32_t)sum);
}

void tnl_field_mul_small(tnl_field *out, const tnl_field *a, uint32_t small)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < 8; i++) {
        sum += (uint64_t)a->limb[i] * small;
        out->limb[i] = (uint32_t)sum;
        sum >>= 32;
    }
    fold(out, (uint32_t)sum);
}

void tnl_field_swap(tnl_field *a, tnl_field *b, uint32_t swap)
{
    uint32_t mask = tnl_mask(swap);
    for (size_t i = 0; i < 8; i++) {
        uint32_t difference = (a->limb[i] ^ b->limb[i]) & mask;
        a->limb[i] ^= difference;
        b->limb[i] ^= difference;
    }
}
