/* Login and pairing with a password. The client is the initiator, and the device the responder.
 *
 * A password handshake makes one attempt: it never restarts, reconnects or refreshes, since a false
 * device would get a guess each time. Set up the client anew to try again. */
#ifndef TINLATCH_PASSWORD_H
#define TINLATCH_PASSWORD_H

#include "handshake.h"
#include "tinlatch.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Login. A device needs password_record and guard in its tnl_config; a client needs neither. */

/* CPACE-X25519-SHA512 with key confirmation: the default. */
extern const tnl_suite tnl_suite_cpace;
#define TNL_CPACE_WORKSPACE                                                                        \
    (TNL_PRIVATE_DRIVER + TNL_PRIVATE_PASSWORD_VALUES + TNL_PRIVATE_PASSWORD_JOB)
#define TNL_CPACE_PACKET 64

/* PACE, after Haase and Labrique. */
extern const tnl_suite tnl_suite_pace;
#define TNL_PACE_WORKSPACE TNL_CPACE_WORKSPACE
#define TNL_PACE_PACKET TNL_CPACE_PACKET

/* Pairing: a login that also exchanges the two public_key fields. Each side is asked to authorize
 * the other's key, and must have stored it durably before it accepts. A device is asked about one
 * caller at a time, over all channels of its guard; meanwhile others are told that it is busy. */

extern const tnl_suite tnl_suite_cpace_pairing;
#define TNL_CPACE_PAIRING_WORKSPACE (TNL_CPACE_WORKSPACE + TNL_PRIVATE_KEY)
#define TNL_CPACE_PAIRING_PACKET 102

extern const tnl_suite tnl_suite_pace_pairing;
#define TNL_PACE_PAIRING_WORKSPACE TNL_CPACE_PAIRING_WORKSPACE
#define TNL_PACE_PAIRING_PACKET TNL_CPACE_PAIRING_PACKET

/* What a device stores in place of its password; `tinlatch provision` writes it. */
#define TNL_PASSWORD_RECORD_SIZE 54

/* The client's side. */

#define TNL_STRETCHED_SIZE 32

/* A device that asks for less or more is refused with TNL_ERR_STRETCHING. */
#define TNL_MIN_MEMORY_KIB 19456UL
#define TNL_MAX_MEMORY_KIB 262144UL
#define TNL_MIN_PASSES 2
#define TNL_MAX_PASSES 10

/* The inputs of Argon2id, version 1.3 with one lane, besides the password in NFC and UTF-8. */
typedef struct {
    uint32_t memory_kib;
    uint8_t passes;
    uint8_t salt[16];
} tnl_stretching;

/* Under TNL_WANT_PASSWORD or TNL_NEXT_PASSWORD: how the device wants the password stretched. */
tnl_status tnl_channel_stretching(const tnl_channel *channel, tnl_stretching *stretching);
tnl_status tnl_handshake_stretching(const tnl_handshake *handshake, tnl_stretching *stretching);

/* Answers with Argon2id's output, at once or later. It is copied. */
tnl_status tnl_channel_password(tnl_channel *channel, const uint8_t stretched[TNL_STRETCHED_SIZE]);
tnl_status tnl_handshake_password(tnl_handshake *handshake,
                                  const uint8_t stretched[TNL_STRETCHED_SIZE]);

/* The device's side. A guard counts the guesses at one password, over all channels that take it.
 * Calls on a guard and on those channels must not overlap. */

/* Zero is the default for each number. The struct must stay unchanged. */
typedef struct {
    /* Required. Returns TNL_OK once this count would be read back after a power cut, or an error.
     * Slow storage returns TNL_AGAIN until then, and is asked again after tnl_channel_resume. A cut
     * during the write must leave the old count or the new. */
    tnl_status (*store)(void *context, uint8_t failures);
    void *context;
    /* The pause after the third failure: 250 by default. It doubles with each, up to an hour. */
    uint32_t backoff_ms;
    /* The failures that lock the password: 10 by default. */
    uint8_t max_failures;
} tnl_guard_config;

/* The fields are private. */
struct tnl_guard {
    const tnl_guard_config *config;
    uint32_t now;
    uint32_t pause;
    uint32_t window;
    uint16_t attempt;
    uint8_t failures;
    uint8_t running;
    uint32_t reserved;
    const void *asked_about;
};

/* At boot, with the count that was stored last; give 255 if it cannot be read. Any pause starts
 * over, and the pairing window is closed. */
tnl_status tnl_guard_init(tnl_guard *guard, const tnl_guard_config *config, uint8_t failures);

typedef struct {
    uint32_t pause_ms; /* Until the next attempt is admitted. */
    uint8_t failures;  /* A running attempt counts until it succeeds. */
    bool locked;
    bool pairing; /* The window is open. */
} tnl_guard_state;

/* Runs the guard's timers: call it whenever the device wakes, before any work, and again before it
 * sleeps. It needs no waking of its own. If the clock steps back, no time has passed. state may be
 * NULL. */
void tnl_guard_poll(tnl_guard *guard, tnl_guard_state *state, uint32_t now_ms);

/* On an owner's action: cancels any attempt, and clears the count. Returns TNL_OK, TNL_ERR_STORAGE,
 * or TNL_AGAIN to be called again when the storage has finished. */
tnl_status tnl_guard_unlock(tnl_guard *guard);

/* Admits pairing for this long, or until a caller is accepted. Takes TNL_FOREVER, or 0 to close. */
void tnl_guard_open_pairing(tnl_guard *guard, uint32_t duration_ms);

/* Answers TNL_WANT_STORAGE or TNL_NEXT_STORAGE, when the storage has finished or failed. To resume
 * a session is another matter: see tnl_channel_wake. */
tnl_status tnl_channel_resume(tnl_channel *channel);
tnl_status tnl_handshake_resume(tnl_handshake *handshake);

#ifdef __cplusplus
}
#endif

#endif
