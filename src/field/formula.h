/* Straight-line formulas over an array of fields, at two bytes of flash for each operation.
 *
 * Temporaries are slots like any other, so they stay off the stack and are wiped with their job.
 * Formulas run in constant time. */
#ifndef TNL_FIELD_FORMULA_H
#define TNL_FIELD_FORMULA_H

#include "arch/backend.h"

typedef uint16_t tnl_operation;

enum {
    TNL_OP_END,
    TNL_OP_MUL,
    TNL_OP_ADD,
    TNL_OP_SUB,
    TNL_OP_SQUARE,
    TNL_OP_SWAP_IF_FLAG,
    TNL_OP_SWAP_IF_ZERO,
    TNL_OP_SET
};

/* Slots are numbered below these constants, which may stand wherever an operand is called b. */
enum {
    TNL_ONE = 12,
    TNL_EDWARDS_D, /* -121665/121666 */
    TNL_SQRT_MINUS_ONE,
    TNL_MINUS_121666
};

#define TNL_OPERATION(code, out, a, b)                                                             \
    (tnl_operation)((unsigned)(code) << 12 | (unsigned)(out) << 8 | (unsigned)(a) << 4 |           \
                    (unsigned)(b))

#define TNL_MUL(out, a, b) TNL_OPERATION(TNL_OP_MUL, out, a, b)
#define TNL_ADD(out, a, b) TNL_OPERATION(TNL_OP_ADD, out, a, b)
#define TNL_SUB(out, a, b) TNL_OPERATION(TNL_OP_SUB, out, a, b)
#define TNL_SQUARE(out, a) TNL_OPERATION(TNL_OP_SQUARE, out, a, 0)
#define TNL_SET(out, b) TNL_OPERATION(TNL_OP_SET, out, 0, b)
#define TNL_SET_ZERO(out) TNL_SUB(out, out, out)
#define TNL_SWAP_IF_FLAG(x, y) TNL_OPERATION(TNL_OP_SWAP_IF_FLAG, x, y, 0)
#define TNL_SWAP_IF_ZERO(x, y, tested) TNL_OPERATION(TNL_OP_SWAP_IF_ZERO, x, y, tested)
#define TNL_DONE TNL_OPERATION(TNL_OP_END, 0, 0, 0)

/* Runs operations up to TNL_DONE. The flag is 0 or 1, and may be secret. */
void tnl_formula_run(tnl_field *slot, const tnl_operation *formula, uint32_t flag);

#endif
