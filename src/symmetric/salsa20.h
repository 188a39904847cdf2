/* Salsa20/20 with a 256-bit key (Bernstein, "Salsa20 specification"), in constant time. */
#ifndef TNL_SYMMETRIC_SALSA20_H
#define TNL_SYMMETRIC_SALSA20_H

#include <stdint.h>

/* One block of the key stream. The counter has 8 bytes, little-endian. out overlaps no input. */
void tnl_salsa20_block(uint8_t out[64], const uint8_t key[32], const uint8_t nonce[8],
                       const uint8_t counter[8]);

#endif
