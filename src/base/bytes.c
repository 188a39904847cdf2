#include "base/bytes.h"

#include "base/secret.h"

/* Stores are volatile here, or the compiler would replace each loop by a call into libc. */

#ifdef __GNUC__
typedef uint32_t __attribute__((may_alias)) any_word;
#else
typedef uint32_t any_word;
#endif

static bool whole_words(uintptr_t addresses_and_size)
{
    return addresses_and_size % sizeof(any_word) == 0;
}

void tnl_copy(void *out, const void *in, size_t size)
{
    if (whole_words((uintptr_t)out | (uintptr_t)in | size)) {
        for (size_t i = 0; i < size / sizeof(any_word); i++) {
            ((volatile any_word *)out)[i] = ((const any_word *)in)[i];
        }
        return;
    }
    for (size_t i = 0; i < size; i++) {
        ((volatile uint8_t *)out)[i] = ((const uint8_t *)in)[i];
    }
}

void tnl_wipe(void *memory, size_t size)
{
    if (whole_words((uintptr_t)memory | size)) {
        for (size_t i = 0; i < size / sizeof(any_word); i++) {
            ((volatile any_word *)memory)[i] = 0;
        }
        return;
    }
    for (size_t i = 0; i < size; i++) {
        ((volatile uint8_t *)memory)[i] = 0;
    }
}

/* Reveals whether a secret byte is zero, and nothing else about it. */
static bool reveal_zero(uint8_t bits)
{
    uint32_t zero = tnl_mask((((uint32_t)bits - 1) >> 8) & 1);
    tnl_declassify(&zero, sizeof zero);
    return zero != 0;
}

bool tnl_equal(const uint8_t *a, const uint8_t *b, size_t size)
{
    uint8_t difference = 0;
    for (size_t i = 0; i < size; i++) {
        difference |= a[i] ^ b[i];
    }
    return reveal_zero(difference);
}

bool tnl_is_zero(const uint8_t *bytes, size_t size)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < size; i++) {
        bits |= bytes[i];
    }
    return reveal_zero(bits);
}

uint32_t tnl_load(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    while (size > 0) {
        value = value << 8 | bytes[--size];
    }
    return value;
}

void tnl_store(uint8_t *bytes, uint32_t value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)value;
        value >>= 8;
    }
}
