/* The contract of the back ends in legacy/arch for the shifting prime p = 200 * 2^152 - 1, of
 * Marin, Jara and Skarmeta. The rules of arch/backend.h apply. */
#ifndef TNL_LEGACY_SP160_FIELD_H
#define TNL_LEGACY_SP160_FIELD_H

#include <stdint.h>

#define TNL_SP160_LIMBS 5

/* Any value below 201 * 2^152, least significant limb first. */
typedef struct {
    uint32_t limb[TNL_SP160_LIMBS];
} tnl_sp160_field;

/* Each works mod p; out may alias any input. Products are Montgomery's: out = a * b / 2^160. */
void tnl_sp160_mul(tnl_sp160_field *out, const tnl_sp160_field *a, const tnl_sp160_field *b);
void tnl_sp160_square(tnl_sp160_field *out, const tnl_sp160_field *a);
void tnl_sp160_add(tnl_sp160_field *out, const tnl_sp160_field *a, const tnl_sp160_field *b);
void tnl_sp160_sub(tnl_sp160_field *out, const tnl_sp160_field *a, const tnl_sp160_field *b);

#endif
