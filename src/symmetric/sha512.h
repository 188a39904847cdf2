/* SHA-512 of FIPS 180-4, for the functions of symmetric/hash.h. */
#ifndef TNL_SYMMETRIC_SHA512_H
#define TNL_SYMMETRIC_SHA512_H

#include "symmetric/hash.h"

extern const tnl_hash_function tnl_sha512;

#endif
