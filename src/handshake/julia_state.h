/* The state of a Julia handshake, and the steps that build and check its messages. */
#ifndef TNL_HANDSHAKE_JULIA_STATE_H
#define TNL_HANDSHAKE_JULIA_STATE_H

#include "curve/decode.h"
#include "curve/keygen.h"
#include "curve/multiple.h"
#include "curve/sum.h"
#include "curve/x25519.h"
#include "handshake/driver.h"
#include "symmetric/strobe.h"

#define TNL_JULIA_POINT_SIZE 32
#define TNL_JULIA_T_SIZE 16

/* The peer's ephemeral is not here: it stays at the start of the message that brought it. */
typedef struct {
    tnl_handshake driver;
    tnl_strobe_xoodoo transcript;
    tnl_peer unpinned; /* a peer that sent its key, which peer_key holds */
    /* e; then the ladder's scalar, which with e would give away s; then u(D). */
    uint8_t secret[32];
    uint8_t ephemeral[TNL_JULIA_POINT_SIZE];
    uint8_t commitment[32];
    uint8_t peer_key[TNL_JULIA_POINT_SIZE];
    uint8_t own_t[TNL_JULIA_T_SIZE];      /* from our ephemeral */
    uint8_t factor[TNL_JULIA_T_SIZE + 1]; /* what multiplies our static secret */
    uint8_t clear_size;                   /* of the present message, before its payload */
    bool key_requested;                   /* the second message carries S2 */
    union {
        struct {
            tnl_strobe_xoodoo strobe;
            uint8_t digest[32];
            /* Of a peer that was not prepared. Only hashing comes between its making and its use.
             */
            uint8_t peer_prepared[32];
        } hash;
        tnl_keygen_job keygen;
        tnl_decode_job decode;
        tnl_multiple_job multiple;
        tnl_sum_job sum;
        tnl_x25519_job x25519;
        tnl_keys keys;
    } job;
} tnl_julia;

/* Faster forms of two steps of julia.c. */
struct tnl_combs {
    tnl_step make_ephemeral;
    tnl_step multiply_peer_key;
};

/* The prepared form of the peer's key. */
void tnl_julia_load_prepared(uint8_t prepared[32], const tnl_julia *julia);

/* True between learning who the peer is, or may be, and having done the work that depends only on
 * that. Such steps stand in a table twice: as precomputation, and again after the peer's message.
 */
static inline bool tnl_julia_peer_is_new(const tnl_handshake *handshake)
{
    return handshake->peer != handshake->bound;
}

tnl_status tnl_julia_commit(tnl_handshake *handshake);
tnl_status tnl_julia_bind_static_keys(tnl_handshake *handshake);
tnl_status tnl_julia_send_commitment(tnl_handshake *handshake);
tnl_status tnl_julia_read_commitment(tnl_handshake *handshake);
tnl_status tnl_julia_send_ephemeral(tnl_handshake *handshake);
tnl_status tnl_julia_read_ephemeral(tnl_handshake *handshake);
tnl_status tnl_julia_bind_ephemerals(tnl_handshake *handshake);
tnl_status tnl_julia_send_opening(tnl_handshake *handshake);
tnl_status tnl_julia_read_opening(tnl_handshake *handshake);
tnl_status tnl_julia_find_initiator(tnl_handshake *handshake);
tnl_status tnl_julia_mix_secret(tnl_handshake *handshake);
tnl_status tnl_julia_send_confirmation(tnl_handshake *handshake);
tnl_status tnl_julia_seal_payload(tnl_handshake *handshake);
tnl_status tnl_julia_open_payload(tnl_handshake *handshake);
tnl_status tnl_julia_split(tnl_handshake *handshake);

#endif
