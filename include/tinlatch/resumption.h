/* Resumption: a device that has lost its RAM opens a session with symmetric work alone, in one
 * packet each way. docs/device/resumption.md has the rules.
 *
 * After a full handshake with a pinned peer, each side stores TNL_RESUMPTION_SIZE bytes. They are
 * as secret as a key: whoever reads them can pose as either side until the next full handshake. */
#ifndef TINLATCH_RESUMPTION_H
#define TINLATCH_RESUMPTION_H

#include "tinlatch.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TNL_RESUMPTION_SIZE 64
#define TNL_RESUMPTION_ID_SIZE 12

/* The two kinds for tnl_config.features. Firmware links only the one that it names:
 *
 *     static const tnl_feature resumption = {.kind = &tnl_feature_resumption_initiator};
 *
 * An initiator needs one pinned peer and a key of its own. A responder may have any suite, and
 * issues nothing to a peer that has no key, or that is neither in peers nor offered by a lookup. */
extern const tnl_feature_kind tnl_feature_resumption_initiator;
extern const tnl_feature_kind tnl_feature_resumption_responder;

/* For tnl_feature.settings, which may be NULL. Zero is the default of each. */
typedef struct {
    /* How often an initiator sends its wake before it shakes hands in full; 4 by default. */
    uint8_t tries;
    /* The wakes for which this side uses one resumption; 10,000 by default. In the last eighth of
     * them, a responder asks for a full handshake. */
    uint16_t wakes;
    /* A responder issues a resumption only to a peer that asks for one. Its application must then
     * erase a peer's old one itself, whenever a session opens that is not resumed. */
    bool on_demand;
} tnl_resumption_settings;

/* Bytes to add to TNL_CHANNEL_SIZE for each role, and to TNL_ENDPOINT_SIZE. */
#define TNL_RESUMPTION_INITIATOR_SIZE (TNL_PRIVATE_BINDER + TNL_RESUMPTION_SIZE + 8)
#define TNL_RESUMPTION_RESPONDER_SIZE TNL_RESUMPTION_ENDPOINT_SIZE(1, 1)
#define TNL_RESUMPTION_ENDPOINT_SIZE(sessions, handshakes)                                         \
    ((size_t)(sessions) * TNL_PRIVATE_RESUMED + (size_t)(handshakes) * TNL_PRIVATE_BINDER)
/* A hash, its progress and its result, and room to align them. */
#define TNL_PRIVATE_BINDER (TNL_PRIVATE_STROBE(48) + 16 + sizeof(void *))
/* The state that seals a reply; the reply and the wake's digest; a time and flags. */
#define TNL_PRIVATE_RESUMED (TNL_PRIVATE_STROBE(48) + 28 + 16 + 12)

/* Whether these bytes have a known version and a right checksum. */
bool tnl_resumption_is_intact(const uint8_t resumption[TNL_RESUMPTION_SIZE]);

/* Whether the open session began with a wake, and not with a full handshake. */
bool tnl_channel_is_resumed(const tnl_channel *channel);

/* The initiator. */

/* In place of tnl_channel_start: wakes with the stored bytes, which it copies. If they are NULL or
 * of no use, or the wake fails, the channel shakes hands in full by itself. With early_data, one
 * message that is queued before the first tnl_channel_work travels in the wake. If such a wake may
 * have left and then fails, that message is in doubt. tnl_channel_work may report that failure. */
tnl_status tnl_channel_wake(tnl_channel *channel, const uint8_t resumption[TNL_RESUMPTION_SIZE]);

/* Under TNL_REQUEST_STORE_RESUMPTION, the bytes to store; otherwise NULL. Make them durable, and
 * erase all earlier ones. They are all zeros if the next call is to be a full handshake: the
 * responder asks so, or has not replaced one that failed. No wake leaves before the answer. */
const uint8_t *tnl_channel_resumption(const tnl_channel *channel);

/* Answers TNL_REQUEST_STORE_RESUMPTION, at once or later. */
tnl_status tnl_channel_resumption_stored(tnl_channel *channel, bool stored);

enum {
    TNL_WAKE_NONE,    /* There was nothing to wake with: NULL, or all zeros. */
    TNL_WAKE_PENDING, /* Not known yet. */
    TNL_WAKE_RESUMED,
    /* Each of the rest has led to a full handshake. */
    TNL_WAKE_DAMAGED,  /* The bytes are not intact. */
    TNL_WAKE_FOREIGN,  /* They belong to another suite, prologue, psk or key. */
    TNL_WAKE_UNSTORED, /* Storing the next ones, or the random source, failed. Nothing was sent. */
    TNL_WAKE_REFUSED,  /* Unknown, spent, expired or revoked. Anyone can forge this answer. */
    TNL_WAKE_SILENCE   /* No reply came. */
};

/* What has become of tnl_channel_wake. It stays so for the channel's life. */
int tnl_channel_wake_outcome(const tnl_channel *channel);

/* The responder. Its store is the application's, and holds at most one resumption for each peer,
 * with that peer's key. The channel makes three requests of it:
 *
 * TNL_REQUEST_ISSUE_RESUMPTION    After each full handshake: store this one, in place of any that
 *                                 the peer has. Messages flow meanwhile.
 * TNL_REQUEST_FIND_RESUMPTION     A wake has come, from anyone: find the one with this id.
 * TNL_REQUEST_ADVANCE_RESUMPTION  The wake is authentic and its peer admitted: replace the one with
 *                                 this id, but only if its counter is lower. Compare and write in
 *                                 one transaction, since that alone decides who takes the wake.
 *
 * In between come TNL_REQUEST_LOOKUP and TNL_REQUEST_AUTHORIZE, as for any caller. */
typedef struct {
    uint8_t kind;     /* TNL_REQUEST_... */
    uint16_t counter; /* Of resumption; 0 to find. */
    uint32_t serial;  /* Names the request, so that a late answer cannot be taken for another's. */
    /* These hold until the next call on the channel. The last two are NULL to find. */
    const uint8_t *id;         /* TNL_RESUMPTION_ID_SIZE bytes */
    const uint8_t *resumption; /* TNL_RESUMPTION_SIZE bytes */
    const uint8_t *peer;       /* Its public key. */
} tnl_resumption_request;

/* Describes the present request. False if it is none of those three. */
bool tnl_channel_resumption_request(const tnl_channel *channel, tnl_resumption_request *request);

/* Answers a request to find, at once or later. It copies what it needs. resumption is NULL if there
 * is none, or it is too old. With renew, the wake is taken and the device is asked to make its next
 * call a full handshake. TNL_ERR_STATE, with nothing changed, if that request no longer stands. */
tnl_status tnl_channel_resumption_found(tnl_channel *channel, uint32_t serial,
                                        const uint8_t resumption[TNL_RESUMPTION_SIZE],
                                        const uint8_t *peer, bool renew);

/* Answers a request to issue or to advance likewise, once the write is durable or has failed. */
tnl_status tnl_channel_resumption_written(tnl_channel *channel, uint32_t serial, bool written);

#ifdef __cplusplus
}
#endif

#endif
