/* Seals and opens a record of 16 bytes with the Julia suites' cipher. */
#include "symmetric/cipher.h"

static tnl_cipher_key key;

int bench_set_key(const uint8_t secret[TNL_SECRET_SIZE])
{
    tnl_cipher_xoodoo.set_key(&key, secret);
    return sizeof key;
}

void bench_seal(uint8_t record[16 + TNL_TAG_SIZE], const uint8_t nonce[4])
{
    tnl_cipher_xoodoo.seal(&key, nonce, record, 16);
}

int bench_open(uint8_t record[16 + TNL_TAG_SIZE], const uint8_t nonce[4])
{
    return tnl_cipher_xoodoo.open(&key, nonce, record, 16);
}
