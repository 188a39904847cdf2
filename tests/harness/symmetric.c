/* The permutations on bytes, and one Strobe state over each. */
#include "arch/backend.h"
#include "base/bytes.h"
#include "symmetric/keccak.h"
#include "symmetric/strobe.h"

static uint32_t lanes[50];
static union {
    tnl_strobe head;
    tnl_strobe_xoodoo xoodoo;
    tnl_strobe_keccak keccak;
} strobe;

static int is_keccak(size_t size)
{
    return size == sizeof lanes;
}

int permute(uint8_t *state, size_t size)
{
    tnl_copy(lanes, state, size);
    (is_keccak(size) ? tnl_keccak : tnl_xoodoo)(lanes);
    tnl_copy(state, lanes, size);
    return 0;
}

static int show(uint8_t *state, size_t size)
{
    tnl_copy(state, is_keccak(size) ? strobe.keccak.lanes : strobe.xoodoo.lanes, size);
    return 0;
}

int strobe_init(uint8_t *state, size_t state_size, const char *name)
{
    if (is_keccak(state_size)) {
        tnl_strobe_keccak_init(&strobe.keccak, name);
    } else {
        tnl_strobe_xoodoo_init(&strobe.xoodoo, name);
    }
    return show(state, state_size);
}

int strobe_operate(uint8_t *state, size_t state_size, unsigned operation, uint8_t *data,
                   size_t size)
{
    const unsigned kind = operation & ~(unsigned)(TNL_STROBE_META | TNL_STROBE_MORE);
    if (kind == TNL_STROBE_PRF || kind == TNL_STROBE_SEND_MAC || kind == TNL_STROBE_RATCHET) {
        tnl_strobe_squeeze(&strobe.head, operation, data, size);
    } else if (kind & TNL_STROBE_C && kind & TNL_STROBE_T) {
        tnl_strobe_transform(&strobe.head, operation, data, size);
    } else {
        tnl_strobe_absorb(&strobe.head, operation, data, size);
    }
    return show(state, state_size);
}
