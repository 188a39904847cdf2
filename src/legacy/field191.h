/* GF(p) for p = 2^191 - 19, under the rules of arch/backend.h.
 */
#ifndef TNL_LEGACY_FIELD191_H
#define TNL_LEGACY_FIELD191_H

#include "legacy/words.h"

enum { TNL_FIELD191_WORDS = 192 / TNL_WORD_BITS };

/* Any value below 2^192. */
typedef struct {
    tnl_word word[TNL_FIELD191_WORDS];
} tnl_field191;

/* In each of these, out may alias any input. */
void tnl_field191_mul(tnl_field191 *out, const tnl_field191 *a, const tnl_field191 *b);
void tnl_field191_square(tnl_field191 *out, const tnl_field191 *a);
void tnl_field191_add(tnl_field191 *out, const tnl_field191 *a, const tnl_field191 *b);
void tnl_field191_sub(tnl_field191 *out, const tnl_field191 *a, const tnl_field191 *b);
/* out = a + b * small, for a small below 50,000. The result is below 2^191 + 2^177. */
void tnl_field191_add_scaled(tnl_field191 *out, const tnl_field191 *a, const tnl_field191 *b,
                             uint32_t small);

#endif
