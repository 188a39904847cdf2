/* BLAKE2s-256 of RFC 7693, unkeyed, for the functions of symmetric/hash.h. */
#ifndef TNL_SYMMETRIC_BLAKE2S_H
#define TNL_SYMMETRIC_BLAKE2S_H

#include "symmetric/hash.h"

extern const tnl_hash_function tnl_blake2s;

#endif
