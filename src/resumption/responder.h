/* What the files of the responder's side share. answer.c takes a wake up to its session,
 * responder.c has the session's hooks, and store.c the application's answers. */
#ifndef TNL_RESUMPTION_RESPONDER_H
#define TNL_RESUMPTION_RESPONDER_H

#include "resumption/wake.h"

enum {
    TNL_REPLY_BODY_SIZE = TNL_REPLY_FLAGS_SIZE + TNL_LIMITS_SIZE + TNL_FEATURES_SIZE,
    TNL_REPLY_SIZE = TNL_FRESH_SIZE + TNL_REPLY_BODY_SIZE + TNL_TAG_SIZE
};

/* It lies beside the session's keys, so a resumed session needs no workspace to repeat its reply.
 */
typedef struct {
    uint8_t stage;
    bool asked;     /* for a ticket */
    uint32_t since; /* the clock as the reply or the grant last left */
    union {
        tnl_ticket issued; /* after a full handshake */
        struct {
            tnl_strobe_xoodoo sealer;
            uint8_t bytes[TNL_REPLY_SIZE];
            uint8_t wake_digest[TNL_WAKE_DIGEST_SIZE];
        } reply; /* after a wake */
    } has;
} tnl_responding;

static inline tnl_responding *tnl_responding_of(const tnl_channel *channel)
{
    return tnl_feature_session(channel, &tnl_feature_resumption_responder);
}

static inline tnl_binder *tnl_binder_of(const tnl_channel *channel)
{
    return tnl_feature_workspace(channel, &tnl_feature_resumption_responder);
}

/* Never NULL. */
const tnl_resumption_settings *tnl_responder_settings(const tnl_config *config);

/* Takes the wake that lies in the receiver. */
tnl_status tnl_take_wake(tnl_channel *channel);

/* Erases the ticket that was issued. An initiator that asks is then told that there is none. */
void tnl_forget_issued(tnl_responding *responding);

#endif
