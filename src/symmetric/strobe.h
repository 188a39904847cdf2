/* Strobe v1.0.2 (Hamburg, "The STROBE protocol framework") at 128-bit security, over any
 * permutation. Time depends on sizes alone. */
#ifndef TNL_SYMMETRIC_STROBE_H
#define TNL_SYMMETRIC_STROBE_H

#include <stddef.h>
#include <stdint.h>

/* The head of a state: the permutation's lanes follow it directly. Copy the whole to clone it. */
typedef struct {
    void (*permute)(uint32_t *lanes);
    uint8_t rate;
    uint8_t position;
    uint8_t position_begin;
    uint8_t role; /* 0 until the first transport operation; then its T and I flags */
} tnl_strobe;

enum {
    TNL_STROBE_I = 0x01,
    TNL_STROBE_A = 0x02,
    TNL_STROBE_C = 0x04,
    TNL_STROBE_T = 0x08,
    TNL_STROBE_META = 0x10,
    TNL_STROBE_MORE = 0x80, /* continues the previous operation */

    TNL_STROBE_AD = TNL_STROBE_A,
    TNL_STROBE_KEY = TNL_STROBE_A | TNL_STROBE_C,
    TNL_STROBE_SEND_CLR = TNL_STROBE_A | TNL_STROBE_T,
    TNL_STROBE_RECV_CLR = TNL_STROBE_SEND_CLR | TNL_STROBE_I,

    TNL_STROBE_SEND_ENC = TNL_STROBE_A | TNL_STROBE_C | TNL_STROBE_T,
    TNL_STROBE_RECV_ENC = TNL_STROBE_SEND_ENC | TNL_STROBE_I,
    TNL_STROBE_RECV_MAC = TNL_STROBE_C | TNL_STROBE_T | TNL_STROBE_I,

    TNL_STROBE_PRF = TNL_STROBE_I | TNL_STROBE_A | TNL_STROBE_C,
    TNL_STROBE_SEND_MAC = TNL_STROBE_C | TNL_STROBE_T,
    TNL_STROBE_RATCHET = TNL_STROBE_C
};

/* lanes_size is the permutation's width in bytes; name ends with a zero byte. */
void tnl_strobe_init(tnl_strobe *strobe, void (*permutation)(uint32_t *), size_t lanes_size,
                     const char *name);

/* AD, KEY and the CLR operations, which only take data. */
void tnl_strobe_absorb(tnl_strobe *strobe, unsigned operation, const uint8_t *data, size_t size);

/* The ENC operations and recv_MAC, in place. A right tag turns into zeros. */
void tnl_strobe_transform(tnl_strobe *strobe, unsigned operation, uint8_t *data, size_t size);

/* PRF, send_MAC and RATCHET, which only give data. RATCHET's is secret, and is to be wiped. */
void tnl_strobe_squeeze(tnl_strobe *strobe, unsigned operation, uint8_t *out, size_t size);

typedef struct {
    tnl_strobe head;
    uint32_t lanes[12];
} tnl_strobe_xoodoo;

enum { TNL_STROBE_XOODOO_RATE = 14 };

/* One permutation for each 14 bytes of the name. */
void tnl_strobe_xoodoo_init(tnl_strobe_xoodoo *strobe, const char *name);

/* Rebuilds a state from its 48 bytes and its position. It must have seen no transport operation,
 * and no operation may have begun since its last permutation. */
void tnl_strobe_xoodoo_resume(tnl_strobe_xoodoo *strobe, const void *state, unsigned position);

/* The standard instance, which has public vectors. */
typedef struct {
    tnl_strobe head;
    uint32_t lanes[50];
} tnl_strobe_keccak;

void tnl_strobe_keccak_init(tnl_strobe_keccak *strobe, const char *name);

#endif
