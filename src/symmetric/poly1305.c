/* Poly1305 on the back end's multiplier. The sum stays below 1.2 * 2^130, a block below 2^129 and r
 * below 2^124, so every product is below 2^255 - 19 and the field gives it exactly. */
#include "base/bytes.h"
#include "field/field.h"
#include "symmetric/chachapoly.h"

static void load(tnl_field *out, const uint8_t *bytes, size_t size)
{
    tnl_wipe(out, sizeof *out);
    for (size_t start = 0; start < size; start += 4) {
        out->limb[start / 4] = tnl_load(bytes + start, size - start < 4 ? size - start : 4);
    }
}

void tnl_poly1305_start(tnl_poly1305 *poly, const uint8_t key[32])
{
    load(&poly->r, key, 16);
    poly->r.limb[0] &= 0x0fffffff;
    for (size_t i = 1; i < 4; i++) {
        poly->r.limb[i] &= 0x0ffffffc;
    }
    tnl_wipe(&poly->sum, sizeof poly->sum);
    tnl_copy(poly->s, key + 16, sizeof poly->s);
}

/* Replaces 2^130 by 5. */
static void fold(tnl_field *sum, tnl_field *spare)
{
    tnl_field_reduce(sum);
    tnl_wipe(spare, sizeof *spare);
    for (size_t i = 0; i < 3; i++) {
        spare->limb[i] = sum->limb[4 + i] >> 2 | sum->limb[5 + i] << 30;
    }
    spare->limb[3] = sum->limb[7] >> 2;
    sum->limb[4] &= 3;
    tnl_wipe(sum->limb + 5, 3 * sizeof *sum->limb);
    tnl_field_mul_small(spare, spare, 5);
    tnl_field_add(sum, sum, spare);
}

void tnl_poly1305_block(tnl_poly1305 *poly, const uint8_t *data, size_t size, size_t padded_size)
{
    uint32_t end = 1;
    for (size_t i = 0; i < padded_size % 4; i++) {
        end <<= 8;
    }
    tnl_field block;
    load(&block, data, size);
    block.limb[padded_size / 4] |= end;
    tnl_field_add(&poly->sum, &poly->sum, &block);
    tnl_field_mul(&poly->sum, &poly->sum, &poly->r);
    fold(&poly->sum, &block);
    tnl_wipe(&block, sizeof block);
}

void tnl_poly1305_finish(tnl_poly1305 *poly, uint8_t tag[16])
{
    /* Folding sum + 5 takes off 2^130 - 5 just when the sum has reached it. Modulo 2^128, the 5 is
     * then cancelled by adding 2^128 - 5. */
    static const tnl_field five = {{5}};
    static const tnl_field minus_five = {{0xfffffffb, 0xffffffff, 0xffffffff, 0xffffffff}};
    tnl_field *spare = &poly->r;
    tnl_field_add(&poly->sum, &poly->sum, &five);
    fold(&poly->sum, spare);
    tnl_field_add(&poly->sum, &poly->sum, &minus_five);
    load(spare, poly->s, sizeof poly->s);
    tnl_field_add(&poly->sum, &poly->sum, spare);
    tnl_field_reduce(&poly->sum);
    for (size_t i = 0; i < 4; i++) {
        tnl_store(tag + 4 * i, poly->sum.limb[i], 4);
    }
    tnl_wipe(poly, sizeof *poly);
}
