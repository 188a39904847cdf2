/* A channel is at most one session, which carries records, and at most one exchange, which carries
 * a handshake. They run side by side, and an exchange touches the session only once it has
 * authenticated its peer. */
#ifndef TNL_CHANNEL_CHANNEL_H
#define TNL_CHANNEL_CHANNEL_H

#include "channel/wire.h"
#include "handshake/driver.h"
#include "link/retry.h"
#include "link/window.h"

/* The stages of an exchange. Before STARTING, the handshake is free to precompute. */
enum {
    TNL_EXCHANGE_UNSTARTED, /* the channel is not started */
    TNL_EXCHANGE_IDLE,
    TNL_EXCHANGE_REFUSED,  /* a responder remembers the attempt that it turned down */
    TNL_EXCHANGE_FINISHED, /* a responder keeps its last message, in case that was lost */
    TNL_EXCHANGE_PAUSED,   /* an initiator waits before an attempt */
    TNL_EXCHANGE_STARTING, /* the ephemeral has met no peer; a responder holds a hello */
    TNL_EXCHANGE_WORKING,
    TNL_EXCHANGE_KEYING, /* the handshake is done, and one of its keys is in place */
    TNL_EXCHANGE_WAITING /* for the answer to our message */
};

typedef struct {
    uint8_t stage;
    uint8_t index; /* of the message in the buffer; once REFUSED, the notice's reason */
    uint8_t failures;
    bool refresh; /* it runs inside the session */
    bool due;     /* our message is to be sent */
    bool has_cookie;
    uint16_t size;         /* of the message in the buffer */
    uint16_t request_size; /* of the message that ours answers */
    uint32_t id;
    uint8_t *message; /* the peer's, then our answer in its place; a cookie follows a hello */
    tnl_retry timer;
} tnl_exchange;

/* The stages of a rekey, which takes a unit of work for each direction. */
enum { TNL_REKEY_NONE, TNL_REKEY_SEND, TNL_REKEY_RECEIVE };

/* Small fields come first, where Thumb's short offsets reach them. */
struct tnl_channel {
    bool initiator;
    bool failed;
    bool open;     /* there is a session */
    bool heard;    /* a record has arrived in it */
    bool probing;  /* any record will do as an answer */
    bool silent;   /* the peer has let the timeout pass; an initiator is trying to reconnect */
    bool tampered; /* a bad tag came since the last good one */
    bool closing;  /* the application has closed its direction */
    bool closed;   /* both have */
    bool end_read; /* the application has been told of the peer's close */
    bool has_unconfirmed;
    uint8_t signals; /* a bit for each kind of record that is due and carries no message */
    uint8_t wanted;  /* the bits of TNL_KIND_REKEY and TNL_KIND_ASK_REFRESH, until they are done */
    uint8_t rekey;   /* TNL_REKEY_... */
    uint8_t repeats; /* extra copies of fragments, while the link is losing them */
    int8_t error;
    tnl_exchange exchange;

    const tnl_config *config;
    tnl_handshake *handshake;
    tnl_slot *unconfirmed;
    uint32_t id;
    uint32_t sessions;
    uint32_t now;
    uint32_t until_keepalive;
    uint32_t handshake_debt; /* each handshake adds an interval, and time pays it off */
    uint32_t jitter;
    tnl_retry timer; /* runs while the session awaits a record */

    tnl_sender sender;
    tnl_outbox outbox;
    tnl_inbox inbox;
    tnl_receiver receiver;
    tnl_peer peer; /* with our own copy of its key */
    uint16_t max_message;
    uint16_t counts[TNL_COUNT_RENEWED + 1];
    uint8_t binding[TNL_BINDING_SIZE];
    tnl_records records;
};

#define TNL_SIGNAL(kind) ((uint8_t)(1U << (kind)))

static inline size_t tnl_own_max_message(const tnl_config *config)
{
    return config->max_message != 0 ? config->max_message : 64U;
}

static inline uint32_t tnl_rekey_after(const tnl_config *config)
{
    return tnl_or_default(config->rekey_after, 0x100000UL);
}

/* Of a handshake message: what a packet holds after its header. */
static inline size_t tnl_message_capacity(const tnl_channel *channel)
{
    return (size_t)channel->receiver.capacity - TNL_HEADER_SIZE;
}

/* Whether new keys are on their way. Only one change runs at a time. */
static inline bool tnl_is_renewing(const tnl_channel *channel)
{
    return channel->records.changing || channel->rekey != TNL_REKEY_NONE ||
           channel->exchange.refresh;
}

/* Where a session keeps its peer's key: the end of the workspace, which no handshake wipes. */
static inline uint8_t *tnl_kept_peer_key(const tnl_channel *channel)
{
    const tnl_suite *suite = channel->config->suite;
    return (uint8_t *)channel->handshake + suite->workspace - suite->key_size;
}

static inline bool tnl_peer_has_closed(const tnl_channel *channel)
{
    return channel->inbox.window.ended || channel->closed;
}

/* Whether both sides have closed, and no message of ours is without its confirmation. */
static inline bool tnl_is_winding_down(const tnl_channel *channel)
{
    return channel->inbox.window.ended && channel->outbox.end_queued && channel->outbox.count <= 1;
}

/* setup.c */

/* Ends everything for good. */
void tnl_channel_fail(tnl_channel *channel, tnl_status error);
/* Counts, and returns TNL_DROPPED. */
tnl_status tnl_channel_drop(tnl_channel *channel, unsigned counter);

/* poll.c */

void tnl_channel_clock(tnl_channel *channel, uint32_t now_ms);

/* exchange.c */

/* Moves to a stage before WORKING. An ephemeral that has met a peer is thrown away. */
void tnl_exchange_enter(tnl_channel *channel, unsigned stage, bool refresh);
/* Gives up the attempt. An initiator makes another, unless this one has expired. */
void tnl_exchange_fail(tnl_channel *channel, tnl_status error, bool expired);
/* Takes a message of the present attempt. */
tnl_status tnl_exchange_take(tnl_channel *channel, unsigned index, const uint8_t *message,
                             size_t size);
/* A responder starts on a hello. */
void tnl_exchange_answer(tnl_channel *channel, const uint8_t *hello, size_t size, bool refresh);
bool tnl_exchange_awaits_application(const tnl_channel *channel);
/* Does what the handshake is waiting for, in one unit of work. */
tnl_status tnl_exchange_serve(tnl_channel *channel);

/* session.c */

/* Replaces any session by one with the handshake's peer, as yet without keys. */
void tnl_session_begin(tnl_channel *channel, const uint8_t *payload, size_t size);
/* Erases the keys, and puts pending messages in doubt. */
void tnl_session_end(tnl_channel *channel);
/* Ends it for a reason; an initiator then reconnects. One that was winding down is just closed. */
void tnl_session_lose(tnl_channel *channel, tnl_status error);
/* Asks for TNL_KIND_REKEY or TNL_KIND_ASK_REFRESH. */
void tnl_session_want(tnl_channel *channel, unsigned kind);
void tnl_session_rekey_step(tnl_channel *channel);
/* Both next keys are in place. If lead is set, the peer has its own, and we send under ours. */
void tnl_session_change_keys(tnl_channel *channel, bool lead);
/* Takes the record that lies in the receiver. */
tnl_status tnl_session_take(tnl_channel *channel, size_t body_size);
/* Something had to be sent twice. */
void tnl_session_note_loss(tnl_channel *channel);

/* work.c */

/* Precomputation aside. */
bool tnl_channel_has_work(const tnl_channel *channel);

/* messages.c */

const tnl_slot *tnl_channel_next_message(const tnl_channel *channel);

/* output.c */

bool tnl_channel_has_output(const tnl_channel *channel);
/* Seals the body that lies in the sender, and starts to send it. False if the counter has run out,
 * which loses the session. */
bool tnl_channel_seal(tnl_channel *channel, unsigned kind, size_t body_size);
/* Sends a notice, unless that would hold up anything else. */
void tnl_channel_notify(tnl_channel *channel, uint32_t id, unsigned reason);

#endif
