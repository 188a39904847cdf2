/* The configuration of a channel or of a bare handshake. */
#ifndef TINLATCH_CONFIG_H
#define TINLATCH_CONFIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "suites.h"

typedef struct tnl_link tnl_link;
typedef struct tnl_guard tnl_guard;
typedef struct tnl_element tnl_element;

/* Fills out with unpredictable bytes and returns true, or returns false. */
typedef bool (*tnl_random)(void *context, uint8_t *out, size_t size);

/* A peer is looked up by the first bytes of its public key. */
#define TNL_PEER_ID_SIZE 4

/* A pinned peer. Only the key is required; tnl_julia_prepare makes the rest, which saves work in
 * every handshake and is trusted as it stands. All of it may live in flash. */
typedef struct {
    const uint8_t *public_key;
    const uint8_t *prepared; /* TNL_JULIA_PREPARED_SIZE bytes */
    const uint8_t *table;    /* TNL_JULIA_TABLE_SIZE bytes; used only with tnl_config.combs */
} tnl_peer;

/* One in a list of optional features. The header of each says what goes here, and how much memory
 * it adds. A list names no kind twice. */
typedef struct tnl_feature_kind tnl_feature_kind;
typedef struct tnl_feature {
    const tnl_feature_kind *kind;
    const void *settings;
    const struct tnl_feature *next; /* or NULL */
} tnl_feature;

enum { TNL_INITIATOR = 1, TNL_RESPONDER = 2 };

/* Set fields by name: zero is a safe default for each optional one, and later versions add more.
 * The library keeps a pointer, so the struct and all that it points to must stay unchanged. */
typedef struct {
    const tnl_suite *suite; /* Required. */
    uint8_t role;           /* Required: TNL_INITIATOR or TNL_RESPONDER. */

    /* An initiator sends its whole public key, for a responder that has not pinned it. */
    bool send_key;
    /* Admits peers that are not pinned, and asks the application about every peer once it has
     * proved its key. Without this, pinned peers are accepted and all others refused. */
    bool authorize;
    /* A responder asks the application for candidates, in place of searching peers. */
    bool lookup;
    /* One message may travel inside the handshake. Its forward secrecy is weak, and an initiator
     * with this set sends it even to a responder without, which ignores it. */
    bool early_data;
    /* A confirmed message is acknowledged by tnl_channel_confirm, not by tnl_channel_recv. */
    bool hold_confirmations;
    /* Confirmed messages buffered in each direction: 1 (the default) to TNL_MAX_WINDOW. */
    uint8_t window;
    /* The largest message: 1 to TNL_MAX_MESSAGE, and 64 by default. */
    uint16_t max_message;

    const uint8_t *secret_key;
    const uint8_t *public_key;
    /* Those that a responder accepts; or the one, at most, that an initiator calls. */
    const tnl_peer *peers;
    size_t peer_count;
    const tnl_combs *combs; /* &tnl_julia_combs trades flash for speed. */
    /* Context that both sides must agree on. It is authenticated and never sent. */
    const uint8_t *prologue;
    size_t prologue_size;

    tnl_random random; /* Required. */
    void *random_context;
    /* Differs at each boot. Without it, a random source that repeats after a reboot repeats an
     * ephemeral, and an old session can then be replayed. */
    uint32_t boot_counter;

    const tnl_link *link; /* Required for a channel. */

    /* Times are in milliseconds, and at most TNL_MAX_INTERVAL. */
    /* The pause before a resend follows the measured round trip, and grows while there is no
     * answer. These set its floor and its cap. Jitter adds up to half. */
    uint32_t retry_ms;
    uint32_t retry_max_ms;
    /* How long an awaited peer may be silent; 120,000 by default. A message is awaited for at least
     * 16 round trips. */
    uint32_t timeout_ms;
    uint32_t keepalive_ms; /* An idle peer is probed after this long; never by default. */
    /* Handshakes that a responder takes on: a burst of four, then one in each such interval;
     * 1,000 by default. */
    uint32_t handshake_interval_ms;
    /* Records sent under one key before the keys are changed: 16 to 2^23, and 2^20 by default. */
    uint32_t rekey_after;

    /* For the suites of password.h. A device requires the first two; only the guard changes. */
    const uint8_t *password_record;
    tnl_guard *guard;
    /* Re-randomises the ladder's projective coordinates as it goes, against power analysis. Other
     * suites cannot, and refuse it. */
    bool randomize;

    /* For the Noise suites: TNL_PSK_SIZE random bytes for each psk modifier, in order. Other
     * suites refuse a psk. */
    const uint8_t *psk;
    size_t psk_size;
    /* Talks to a peer that the pattern gives no static key. A psk says as much. With such a
     * pattern, peers, lookup and authorize could check nothing, and are refused. */
    bool anonymous;

    /* An initiator names its suite and its peer's key in every hello, for an endpoint that has
     * several. Without this it names them only after a failure, as a responder may know no names.
     */
    bool named;
    /* The responder's max_message, if an initiator knows it. Early data travels in the handshake
     * only if the responder is sure to have room: 28 bytes in julia, without this. More follows it.
     */
    uint16_t peer_max_message;

    /* Private. A responder offers no feature, so that tests can replay the first release. */
    bool private_first_release;

    /* For the Noise suites, in place of secret_key: a static key that is held elsewhere. */
    const tnl_element *element;

    const tnl_feature *features; /* The first of a channel's optional features. */
} tnl_config;

#define TNL_PSK_SIZE 32
#define TNL_MAX_WINDOW 32
#define TNL_MAX_MESSAGE 1024
#define TNL_MAX_INTERVAL 0x0FFFFFFFUL /* a little over three days */

#endif
