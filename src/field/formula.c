#include "field/formula.h"

#include "base/bytes.h"
#include "field/field.h"

/* From TNL_ONE on. */
static const tnl_field constants[] = {
    {{1}},
    {{0x135978a3, 0x75eb4dca, 0x4141d8ab, 0x00700a4d, 0x7779e898, 0x8cc74079, 0x2b6ffe73,
      0x52036cee}},
    {{0x4a0ea0b0, 0xc4ee1b27, 0xad2fe478, 0x2f431806, 0x3dfbd7a7, 0x2b4d0099, 0x4fc1df0b,
      0x2b832480}},
    {{0xfffe24ab, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff,
      0x7fffffff}},
};

void tnl_formula_run(tnl_field *slot, const tnl_operation *formula, uint32_t flag)
{
    for (unsigned operation = *formula; operation != TNL_DONE; operation = *++formula) {
        unsigned code = operation >> 12;
        unsigned last = operation & 15;
        tnl_field *out = &slot[operation >> 8 & 15];
        tnl_field *a = &slot[operation >> 4 & 15];
        const tnl_field *b = last < TNL_ONE ? &slot[last] : &constants[last - TNL_ONE];
        if (code == TNL_OP_MUL) {
            tnl_field_mul(out, a, b);
        } else if (code == TNL_OP_ADD) {
            tnl_field_add(out, a, b);
        } else if (code == TNL_OP_SUB) {
            tnl_field_sub(out, a, b);
        } else if (code == TNL_OP_SQUARE) {
            tnl_field_square(out, a);
        } else if (code == TNL_OP_SWAP_IF_FLAG) {
            tnl_field_swap(out, a, flag);
        } else if (code == TNL_OP_SWAP_IF_ZERO) {
            tnl_field_swap(out, a, tnl_field_is_zero(&slot[last]));
        } else {
            tnl_copy(out, b, sizeof *out);
        }
    }
}
