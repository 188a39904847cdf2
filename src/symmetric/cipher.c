#include "symmetric/cipher.h"

#include "base/bytes.h"

void tnl_cipher_keep_secret(tnl_cipher_key *key, const uint8_t secret[TNL_SECRET_SIZE])
{
    tnl_wipe(key, sizeof *key);
    tnl_copy(key, secret, TNL_SECRET_SIZE);
}
