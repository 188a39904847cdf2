/* GF(2^255 - 19): the back end's arithmetic, and what is built on it in plain C. All of it runs in
 * constant time. */
#ifndef TNL_FIELD_FIELD_H
#define TNL_FIELD_FIELD_H

#include "arch/backend.h"

/* Reads 255 bits, little-endian: the top bit is ignored. */
void tnl_field_load(tnl_field *out, const uint8_t bytes[32]);

/* Brings a below p. */
void tnl_field_reduce(tnl_field *a);

/* Each of these reduces a in place first. The verdicts are 1 or 0, and as secret as a. */
void tnl_field_store(uint8_t bytes[32], tnl_field *a);
uint32_t tnl_field_is_zero(tnl_field *a);
uint32_t tnl_field_is_odd(tnl_field *a);

#endif
