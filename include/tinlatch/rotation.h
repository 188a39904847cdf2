/* Changing static keys in the field, so that no device is stranded. An initiator keeps its keys in
 * a keyring, and a responder has a handover. docs/keys/rotation.md has the recipe and the bytes.
 *
 * Both serve the suites whose keys are of type julia or x25519. */
#ifndef TINLATCH_ROTATION_H
#define TINLATCH_ROTATION_H

#include "pass.h"
#include "tinlatch.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TNL_ROTATED_KEY_SIZE 32 /* of a public key, and of a secret one */

/* The initiator. */

typedef struct tnl_keyring tnl_keyring;

/* Who must vouch for a responder's next key. Make it with TNL_FLEET, or leave it all zeros. */
typedef struct {
    const uint8_t *issuer_key; /* Ed25519 */
    const char *audience;      /* The fleet's name, as its vouchers have it. */
    /* Private. Only firmware that names a fleet links what checks a signature. */
    tnl_status (*check)(tnl_keyring *keyring);
} tnl_fleet;

#define TNL_FLEET(issuer_key, audience) {(issuer_key), (audience), tnl_private_check_voucher}
tnl_status tnl_private_check_voucher(tnl_keyring *keyring);

/* Four bytes of version and stages, a serial, three ids, six keys and a checksum. */
#define TNL_KEYRING_STORED_SIZE 216

/* As with tnl_config: set fields by name, and keep all of it unchanged. */
typedef struct {
    /* A second key that the responder may have. It is called when the pinned one fails. */
    const uint8_t *spare_key;
    /* Without one, whoever holds the responder's present key can name its next. */
    tnl_fleet fleet;
    /* Replaces the stored keyring by these TNL_KEYRING_STORED_SIZE bytes, so that a power cut
     * leaves either the old or the new. It returns TNL_OK once they are durable, and must not call
     * the library. They hold a secret once a key of ours has been replaced. tnl_channel_work calls
     * it, twice for each change of key. If it is NULL, the keys never change. */
    tnl_status (*store)(void *context, const uint8_t *bytes);
    void *store_context;
} tnl_keyring_config;

/* Bytes of memory for a keyring, at any address; and for one that has a fleet. */
#define TNL_KEYRING_SIZE (TNL_PRIVATE_KEYRING + sizeof(void *))
#define TNL_FLEET_KEYRING_SIZE (TNL_KEYRING_SIZE + TNL_PASS_MAX_SIZE + TNL_ED25519_JOB_SIZE)
/* A configuration; what is stored; three keys in use and one on offer; flags and pointers. */
#define TNL_PRIVATE_KEYRING                                                                        \
    (sizeof(tnl_config) + TNL_KEYRING_STORED_SIZE + 4 * TNL_PRIVATE_KEY + 16 +                     \
     10 * TNL_PRIVATE_WORD)

/* Sets up a keyring inside memory, which must then stay where it is. first is the configuration of
 * an initiator with one pinned peer, and holds the keys that the device was made with. stored is
 * what the store last got, or NULL if it has got nothing yet. TNL_ERR_STORAGE if that is damaged,
 * of a later version, or another device's.
 *
 * If new firmware pins another peer, spare or issuer, or no longer its spare or issuer, that counts
 * for more than what is stored. */
tnl_status tnl_keyring_init(tnl_keyring **keyring, void *memory, size_t size,
                            const tnl_keyring_config *config, const tnl_config *first,
                            const uint8_t *stored);

/* What to give to tnl_channel_init in place of first, for one channel at a time. That needs no more
 * memory, and does all the rest by itself. While it has a part of this to finish, tnl_channel_more
 * says that more waits. */
const tnl_config *tnl_keyring_channel_config(tnl_keyring *keyring);

/* Stores a next key of our own, which the responder is told of after the next handshake. The
 * present one is kept until the responder has taken a handshake under the next. TNL_ERR_STATE if
 * there is a next key already, no store, or no secret_key; TNL_ERR_STORAGE if the store fails. */
tnl_status tnl_keyring_replace_key(tnl_keyring *keyring,
                                   const uint8_t secret_key[TNL_ROTATED_KEY_SIZE],
                                   const uint8_t public_key[TNL_ROTATED_KEY_SIZE]);

/* The pointers hold until the next call on the keyring or its channel. */
typedef struct {
    const uint8_t *public_key;
    const uint8_t *next_public_key; /* or NULL */
    const uint8_t *peer_key;
    const uint8_t *spare_key; /* or NULL */
    uint32_t serial;          /* Of the last voucher that was taken, or 0. */
    /* A change of key waits for the next handshake. A device that would keep its session for long
     * can set up its channel again, once it has nothing in flight. It is false where that would be
     * in vain, as with a responder that gives no verdict on our next key. */
    bool call_again;
    /* Why the latest session has not brought a change on: TNL_ERR_STORAGE, TNL_ERR_REFUSED for our
     * own next key, or TNL_ERR_PASS_... for the responder's. With _FORM it has no voucher, and with
     * _REVOKED its serial does not rise. Otherwise TNL_OK. */
    tnl_status error;
} tnl_keyring_state;

void tnl_keyring_poll(const tnl_keyring *keyring, tnl_keyring_state *state);

/* Erases its secrets. After this, its channel can only be wiped. */
void tnl_keyring_wipe(tnl_keyring *keyring);

/* The responder. */

/* The settings of the feature tnl_feature_handover, which adds TNL_HANDOVER_SESSION_SIZE bytes to
 * each session. With all of them zero it offers nothing. The offer of the next key itself has no
 * next_key, but the same replace_keys as the others: see tnl_channel_announced_key. */
typedef struct {
    /* Handed to callers. Serve it beside this configuration's key, as another offer. */
    const uint8_t *next_key;
    const uint8_t *voucher; /* For next_key, or NULL. */
    size_t voucher_size;
    /* Callers may replace their own keys, and the application gets two requests for each. */
    bool replace_keys;
} tnl_handover;

extern const tnl_feature_kind tnl_feature_handover;
#define TNL_HANDOVER_SESSION_SIZE (TNL_ROTATED_KEY_SIZE + 8)

/* The key that the session's peer has announced, under these requests; otherwise NULL.
 *
 * TNL_REQUEST_NEXT_KEY: the peer means to change to it. To accept, admit that key beside the
 * peer's, unless it is another's. This need not be stored: the peer asks again if it is forgotten.
 * Admit it only under configurations with replace_keys. Under any other, the peer takes its new key
 * to be stored, and erases the old.
 *
 * TNL_REQUEST_FORMER_KEY: the peer has changed from it. A peer may claim any key as its next, so
 * give a session under such a key no name and no message until it has named the claimant here. To
 * accept, first store the new key in place of the former, since the peer then erases that. Accept
 * also if that has been done before. */
const uint8_t *tnl_channel_announced_key(const tnl_channel *channel);

/* Answers either request, at once or later. Before a late answer, check that the announced key is
 * still the same: another session may have taken this one's place. */
tnl_status tnl_channel_accept_key(tnl_channel *channel, bool accept);

#ifdef __cplusplus
}
#endif

#endif
