/* One chain of known answers through the back end's field, ladder and Xoodoo: each result is the
 * next input, so a fault anywhere changes the last. */
#include "tinlatch/primitives.h"

#include "base/bytes.h"
#include "field/field.h"
#include "symmetric/cipher.h"

/* The secret, the peer's key, the nonce and the message are all read from this. */
static const uint8_t input[] = "tinlatch: the power-on self-test";

/* The sealed message and its tag. tests/adoption/test_self_test.py derives them independently. */
enum { MESSAGE_SIZE = 16 };
static const uint8_t expected[MESSAGE_SIZE + TNL_TAG_SIZE] = {
    0x5e, 0x23, 0xca, 0x7a, 0x5b, 0x39, 0xe2, 0x5c, 0xf5, 0x0f, 0x83, 0x17, 0x20, 0x65, 0xd9, 0x11,
    0x8f, 0xde, 0x10, 0x0d, 0xbd, 0xd7, 0xff, 0x3b, 0x56, 0x2d, 0x44, 0xdf, 0x7c, 0x99, 0xeb, 0x8b,
};

/* value = (x^2 + x) * (121665 * x - x^2 - x). A fused ladder step need not call these. */
static void run_field(uint8_t value[32])
{
    tnl_field a;
    tnl_field b;
    tnl_field_load(&a, value);
    tnl_field_square(&b, &a);
    tnl_field_add(&b, &b, &a);
    tnl_field_mul_small(&a, &a, 121665);
    tnl_field_swap(&a, &b, 1);
    tnl_field_swap(&a, &b, 0);
    tnl_field_sub(&b, &b, &a);
    tnl_field_mul(&a, &a, &b);
    tnl_field_store(value, &a);
}

/* Whether a record is sealed as expected, opens again, and is refused with a wrong tag. */
static bool records_work(const uint8_t secret[TNL_SECRET_SIZE])
{
    const tnl_cipher *cipher = &tnl_cipher_xoodoo;
    tnl_cipher_key key;
    uint8_t record[sizeof expected];
    cipher->set_key(&key, secret);
    tnl_copy(record, input, MESSAGE_SIZE);
    cipher->seal(&key, input, record, MESSAGE_SIZE);
    if (!tnl_equal(record, expected, sizeof record) ||
        !cipher->open(&key, input, record, MESSAGE_SIZE) ||
        !tnl_equal(record, input, MESSAGE_SIZE)) {
        return false;
    }
    tnl_copy(record, expected, sizeof record);
    record[sizeof record - 1] ^= 1;
    return !tnl_equal(record, expected, sizeof record) &&
           !cipher->open(&key, input, record, MESSAGE_SIZE);
}

tnl_status tnl_self_test(void)
{
    uint8_t value[32];
    if (tnl_x25519(value, input, input) != TNL_OK) {
        return TNL_ERR_SELF_TEST;
    }
    run_field(value);
    return records_work(value) ? TNL_OK : TNL_ERR_SELF_TEST;
}
