/* The side that answers many callers: a lock, a server or a gateway. Like a channel, it does no
 * I/O and reads no clock, and calls on it must not overlap. docs/device/endpoint.md has its rules.
 *
 * Give it input, and then poll until the event is TNL_EVENT_NONE. */
#ifndef TINLATCH_ENDPOINT_H
#define TINLATCH_ENDPOINT_H

#include "tinlatch.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tnl_endpoint tnl_endpoint;

/* One suite under one key, for callers on one port: the application's number for a radio, a socket
 * or a listener. Offers on a port have the same link, window and max_message, and the same kinds of
 * feature in the same order. */
typedef struct {
    const tnl_config *config; /* A responder's. */
    uint16_t port;
} tnl_offer;

/* For a host, where memory is to grow and shrink with the load. */
typedef struct {
    void *(*allocate)(void *context, size_t size);            /* Aligned as by malloc, or NULL. */
    void (*release)(void *context, void *block, size_t size); /* It must erase the block. */
    void *context;
} tnl_heap;

/* As with tnl_config: set fields by name, and keep all of it unchanged. */
typedef struct {
    /* Required. On each port, the last that is not a password suite is the default. */
    const tnl_offer *offers;
    size_t offer_count;
    uint32_t sessions;   /* Required: how many may be open at once. */
    uint32_t handshakes; /* How many may run at once; 1 by default. */

    /* An address is any bytes that tell the application where to send; there may be none. On a
     * stream or packet link, each address is a connection. */
    uint8_t address_size;
    /* How many of the first bytes name the host, as against its port; all by default. */
    uint8_t host_size;

    /* A peer's sessions run side by side. Without this, its newest ends the one before. */
    bool several_per_peer;
    /* A hello that finds no room is told "busy". Without this, it is left to come again. */
    bool tell_busy;

    uint32_t handshakes_per_second; /* That are taken on; 2 by default. */
    /* Callers in each second who may start without a cookie, on a datagram link; none by default.
     */
    uint32_t without_cookie;
    /* How long a handshake may wait before another can take its place; 5,000 by default. */
    uint32_t grace_ms;
    /* How long a session has to answer a ping before another can take its place; 8,000 by default.
     */
    uint32_t ping_ms;
    /* A session that has been silent for this long ends within a second; never by default. */
    uint32_t idle_seconds;

    const tnl_heap *heap;
} tnl_endpoint_config;

/* Bytes of memory, at any address, for an endpoint without a heap that offers these two suites or
 * smaller ones: TNL_ENDPOINT_SIZE(JULIA, CPACE_PAIRING, 3, 1, 64, 1, 6). */
#define TNL_ENDPOINT_SIZE(suite, other_suite, sessions, handshakes, max_message, window,           \
                          address_size)                                                            \
    TNL_PRIVATE_ENDPOINT_SIZE(                                                                     \
        TNL_PRIVATE_MAX((size_t)TNL_##suite##_WORKSPACE, (size_t)TNL_##other_suite##_WORKSPACE),   \
        TNL_PRIVATE_MAX((size_t)TNL_##suite##_PACKET, (size_t)TNL_##other_suite##_PACKET),         \
        (size_t)(sessions), (size_t)(handshakes), max_message, (size_t)(window),                   \
        (size_t)(address_size))

#define TNL_PRIVATE_ENDPOINT_SIZE(workspace, packet, sessions, handshakes, max_message, window,    \
                                  address)                                                         \
    (TNL_PRIVATE_ALIGNED(TNL_PRIVATE_ENDPOINT + 2 * (address)) +                                   \
     ((sessions) + (handshakes)) *                                                                 \
         TNL_PRIVATE_FOR_CALLER(TNL_PRIVATE_PACKET(packet, max_message), address) +                \
     (handshakes) *                                                                                \
         TNL_PRIVATE_ALIGNED((workspace) + TNL_PRIVATE_PACKET(packet, max_message) - 5) +          \
     (sessions) * TNL_PRIVATE_FOR_SESSION(                                                         \
                      packet, TNL_PRIVATE_SLOT(max_message),                                       \
                      TNL_PRIVATE_LANE(TNL_PRIVATE_PACKET(packet, max_message)), window))
/* Its state with two addresses, and a packet for each direction. */
#define TNL_PRIVATE_FOR_CALLER(packet, address)                                                    \
    (TNL_PRIVATE_ALIGNED(TNL_PRIVATE_CALLER + 2 * (address)) +                                     \
     TNL_PRIVATE_ALIGNED(2 * ((packet) + TNL_PRIVATE_NAME)))
/* Its keys and its peer's, which in a suite with larger packets is shorter than one; its outbox;
 * its inbox, with any lanes. */
#define TNL_PRIVATE_FOR_SESSION(packet, slot, lane, window)                                        \
    (TNL_PRIVATE_ALIGNED(TNL_PRIVATE_SESSION_KEYS +                                                \
                         ((packet) <= 128 ? TNL_PRIVATE_KEY : (packet))) +                         \
     TNL_PRIVATE_ALIGNED((window) * (slot)) +                                                      \
     TNL_PRIVATE_ALIGNED(((window) + 1) * (slot) + TNL_PRIVATE_LANES(window) * (lane)))
/* Its secrets, clocks and counters; the heads of its lists. */
#define TNL_PRIVATE_ENDPOINT (184 + 29 * TNL_PRIVATE_WORD)
/* A channel; its last handshake message, times and flags; its places in the lists. */
#define TNL_PRIVATE_CALLER                                                                         \
    (TNL_PRIVATE_CHANNEL_STATE + TNL_PRIVATE_ALIGNED(84) + 14 * TNL_PRIVATE_WORD)

/* The same at run time; 0 if the configuration is invalid. */
size_t tnl_endpoint_size(const tnl_endpoint_config *config);

/* Sets up an endpoint inside memory, which must then stay where it is. It draws on the first
 * offer's random source. */
tnl_status tnl_endpoint_init(tnl_endpoint **endpoint, void *memory, size_t size,
                             const tnl_endpoint_config *config, uint32_t now_ms);

/* Takes one packet, or some bytes of a stream, as tnl_channel_input does. For a new connection,
 * give it no bytes, so that it counts and expires like any other. TNL_ERR_BUSY says that there is
 * no room for a connection. */
tnl_status tnl_endpoint_input(tnl_endpoint *endpoint, unsigned port, const uint8_t *address,
                              const uint8_t *bytes, size_t size, size_t *used, uint32_t now_ms);

enum {
    TNL_EVENT_NONE,      /* Sleep for sleep_ms, or until there is input. */
    TNL_EVENT_WORK,      /* Call tnl_endpoint_work. It comes only when nothing else waits. */
    TNL_EVENT_OUTPUT,    /* Call tnl_endpoint_output, and send that to address. */
    TNL_EVENT_REQUEST,   /* Answer tnl_channel_request, at once or later. */
    TNL_EVENT_OPENED,    /* A session has opened. */
    TNL_EVENT_READABLE,  /* Call tnl_channel_recv, at once or later. */
    TNL_EVENT_CONFIRMED, /* More of our messages are: see confirmed. */
    TNL_EVENT_HEARD,     /* The peer has shown that it is there, at address. */
    TNL_EVENT_ENDED,     /* The session has: see cause. Messages after confirmed are in doubt. */
    TNL_EVENT_FAILED,    /* A handshake has: see error. */
    TNL_EVENT_COUNTED,   /* A counter of tnl_channel_count has changed. */
    TNL_EVENT_GONE       /* The caller is forgotten. If it has a connection, close that. */
};

/* Why a session has ended. */
enum {
    TNL_CAUSE_CLOSED,   /* Both sides have closed. */
    TNL_CAUSE_LOST,     /* See error. */
    TNL_CAUSE_REPLACED, /* By a newer one of the same peer, or on the same connection. */
    TNL_CAUSE_EVICTED,  /* It failed a ping, and another caller needed its place. */
    TNL_CAUSE_IDLE,     /* For idle_seconds. */
    TNL_CAUSE_DROPPED,  /* By the application. */
    TNL_CAUSE_MOVED,    /* An anonymous peer has changed its host, and must call again. */
    TNL_CAUSE_NO_MEMORY /* The heap is exhausted. */
};

/* The pointers hold until the next call on the endpoint. */
typedef struct {
    uint8_t kind;
    uint8_t cause;
    uint16_t port;
    tnl_status error;
    uint32_t sleep_ms; /* As in tnl_poll. */
    /* A handle. It names one caller's handshake and the session that follows, and never another
     * session. It is 0 for an answer to someone who has no place here. */
    uint32_t caller;
    uint32_t confirmed;   /* The ticket of the last message that is confirmed. */
    uint16_t max_message; /* The smaller of the two sides', as is window. */
    uint8_t window;
    tnl_channel *channel;     /* As from tnl_endpoint_channel; NULL once the caller is gone. */
    const tnl_config *config; /* Of the offer that the caller has chosen. */
    const uint8_t *address;
} tnl_event;

/* Runs the timers, gives the next event, and returns its kind. An event that the application has no
 * use for can be ignored. */
int tnl_endpoint_poll(tnl_endpoint *endpoint, tnl_event *event, uint32_t now_ms);

/* Does at most budget units of one handshake's arithmetic. */
void tnl_endpoint_work(tnl_endpoint *endpoint, unsigned budget);

/* Answers TNL_EVENT_OUTPUT, before the next poll, as tnl_channel_output would. If the link can take
 * nothing now, leave it out, and call tnl_endpoint_channel for that caller once it can. */
size_t tnl_endpoint_output(tnl_endpoint *endpoint, uint32_t handle, uint8_t *out, size_t capacity);

/* Lends a caller's channel until the next call on the endpoint; NULL if the caller is gone. Use it
 * to send, receive, answer, close and ask. Its start, input, output, work, poll and wipe are the
 * endpoint's business. */
tnl_channel *tnl_endpoint_channel(tnl_endpoint *endpoint, uint32_t handle);

/* Lists the callers that have an open session, up to capacity of them, and returns how many. */
size_t tnl_endpoint_sessions(const tnl_endpoint *endpoint, uint32_t *callers, size_t capacity);

/* Ends a caller's session and handshake at once, with no authenticated close. With tell, a caller
 * on a datagram link gets a notice that it should call again. */
void tnl_endpoint_drop(tnl_endpoint *endpoint, uint32_t handle, bool tell);

/* The same for whoever is on a connection that has ended. */
void tnl_endpoint_disconnect(tnl_endpoint *endpoint, unsigned port, const uint8_t *address);

enum {
    TNL_TALLY_JUNK,               /* Datagrams that are not ours. */
    TNL_TALLY_UNKNOWN_CONNECTION, /* Datagrams for a connection that we do not have. */
    TNL_TALLY_NO_COOKIE,          /* Hellos that needed a cookie, and had none. */
    TNL_TALLY_BUSY,               /* Callers who found no room. */
    TNL_TALLY_ID_IN_USE,          /* Hellos with the connection id of an open session. */
    TNL_TALLY_UNPAID_REPLY,       /* Packets held back from an address that had sent fewer bytes. */
    TNL_TALLY_EVICTED,            /* Handshakes that gave way to another. */
    TNL_TALLY_EXPIRED,            /* Callers who opened no session in time. */
    TNL_TALLY_OVERTAKEN,          /* Handshakes that finished after a later one of the same peer. */
    TNL_TALLY_HALF_OPEN           /* Not a total: the handshakes that have a place now. */
};

/* One of the above. Totals wrap at 2^32. */
uint32_t tnl_endpoint_tally(const tnl_endpoint *endpoint, unsigned tally);

/* Erases all secrets and messages, and gives back all that came from the heap. */
void tnl_endpoint_wipe(tnl_endpoint *endpoint);

#ifdef __cplusplus
}
#endif

#endif
