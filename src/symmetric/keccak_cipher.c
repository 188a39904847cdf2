/* Records by Strobe over Keccak, with the operations that Xoodoo's have. A keyed state would not
 * fit a tnl_cipher_key, so each record rebuilds it from the secret. */
#include "base/bytes.h"
#include "base/stack.h"
#include "symmetric/cipher.h"
#include "symmetric/keccak.h"
#include "symmetric/strobe_aead.h"

static void rebuild(tnl_strobe_keccak *strobe, const tnl_cipher_key *key)
{
    tnl_strobe_keccak_init(strobe, "tnl1 key");
    tnl_strobe_absorb(&strobe->head, TNL_STROBE_KEY, (const uint8_t *)key, TNL_SECRET_SIZE);
}

/* The state is so large that a caller's wipe would not reach what lies below it. */
static void forget(tnl_strobe_keccak *strobe)
{
    tnl_wipe_stack();
    tnl_wipe(strobe, sizeof *strobe);
}

static void next_secret(uint8_t secret[TNL_SECRET_SIZE], const tnl_cipher_key *key)
{
    tnl_strobe_keccak strobe;
    rebuild(&strobe, key);
    tnl_strobe_squeeze(&strobe.head, TNL_STROBE_PRF, secret, TNL_SECRET_SIZE);
    forget(&strobe);
}

static bool run_record(const tnl_cipher_key *key, const uint8_t nonce[4], uint8_t *data,
                       size_t size, bool sending)
{
    tnl_strobe_keccak strobe;
    rebuild(&strobe, key);
    bool right = tnl_strobe_crypt(&strobe.head, sending, data, size, nonce, 4);
    forget(&strobe);
    return right;
}

static void seal_record(const tnl_cipher_key *key, const uint8_t nonce[4], uint8_t *data,
                        size_t size)
{
    run_record(key, nonce, data, size, true);
}

static bool open_record(const tnl_cipher_key *key, const uint8_t nonce[4], uint8_t *data,
                        size_t size)
{
    return run_record(key, nonce, data, size, false);
}

const tnl_cipher tnl_cipher_keccak = {tnl_cipher_keep_secret, next_secret, seal_record,
                                      open_record};
