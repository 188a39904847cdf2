/* Xoodoo[12], by Daemen, Hoffert, Van Assche and Van Keer: three planes of four 32-bit lanes. */
#include "arch/backend.h"

static const uint16_t round_constants[12] = {0x058, 0x038, 0x3C0, 0x0D0, 0x120, 0x014,
                                             0x060, 0x02C, 0x380, 0x0F0, 0x1A0, 0x012};

static uint32_t rotate(uint32_t lane, unsigned bits)
{
    return lane << bits | lane >> (32 - bits);
}

/* Converts between bytes in order and native lanes; nothing on a little-endian core. */
static void order_lanes(uint32_t state[12])
{
    for (unsigned i = 0; i < 12; i++) {
        const uint8_t *bytes = (const uint8_t *)&state[i];
        state[i] = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                   (uint32_t)bytes[3] << 24;
    }
}

void tnl_xoodoo(uint32_t state[12])
{
    order_lanes(state);
    for (unsigned round = 0; round < 12; round++) {
        uint32_t effect[4];
        uint32_t west[12];
        for (unsigned x = 0; x < 4; x++) { /* theta */
            uint32_t parity = state[x] ^ state[4 + x] ^ state[8 + x];
            effect[(x + 1) % 4] = rotate(parity, 5) ^ rotate(parity, 14);
        }
        for (unsigned x = 0; x < 4; x++) { /* rho west */
            west[x] = state[x] ^ effect[x];
            west[4 + (x + 1) % 4] = state[4 + x] ^ effect[x];
            west[8 + x] = rotate(state[8 + x] ^ effect[x], 11);
        }
        west[0] ^= round_constants[round]; /* iota */
        for (unsigned x = 0; x < 4; x++) { /* chi, then rho east */
            state[x] = west[x] ^ (~west[4 + x] & west[8 + x]);
            state[4 + x] = rotate(west[4 + x] ^ (~west[8 + x] & west[x]), 1);
            state[8 + (x + 2) % 4] = rotate(west[8 + x] ^ (~west[x] & west[4 + x]), 8);
        }
    }
    order_lanes(state);
}
