/* The packet types of docs/protocol.md. */
#ifndef TNL_CHANNEL_WIRE_H
#define TNL_CHANNEL_WIRE_H

#include "link/link.h"
#include "record/record.h"
#include "tinlatch/status.h"

enum {
    TNL_PACKET_HANDSHAKE = 0x10, /* plus the message's index, up to 7 */
    TNL_PACKET_COOKIE_HELLO = 0x18,
    TNL_PACKET_COOKIE = 0x19,
    TNL_PACKET_NOTICE = 0x1A
};

enum { TNL_NOTICE_UNKNOWN, TNL_NOTICE_REFUSED, TNL_NOTICE_BUSY, TNL_NOTICE_LAST = 6 };

/* From TNL_NOTICE_BUSY to TNL_NOTICE_LAST, a reason and its error add up to this. */
#define TNL_NOTICE_BASE (TNL_ERR_BUSY + TNL_NOTICE_BUSY)

static inline unsigned tnl_refusal_reason(tnl_status error)
{
    unsigned reason = (unsigned)(TNL_NOTICE_BASE - error);
    return reason >= TNL_NOTICE_BUSY && reason <= TNL_NOTICE_LAST ? reason : TNL_NOTICE_REFUSED;
}

static inline tnl_status tnl_notice_error(unsigned reason)
{
    if (reason >= TNL_NOTICE_BUSY && reason <= TNL_NOTICE_LAST) {
        return TNL_NOTICE_BASE - (int)reason;
    }
    return reason == TNL_NOTICE_REFUSED ? TNL_ERR_AUTH : TNL_ERR_BUSY;
}

enum {
    TNL_KIND_UNCONFIRMED,
    TNL_KIND_CONFIRMED,
    TNL_KIND_END,
    TNL_KIND_ACK,
    TNL_KIND_PING,
    TNL_KIND_REFRESH,
    TNL_KIND_REKEY,
    TNL_KIND_ASK_REFRESH
};

#define TNL_COOKIE_SIZE 8
#define TNL_LIMITS_SIZE 2
#define TNL_LIMITS_WINDOW_SHIFT 11
#define TNL_SEQUENCE_SIZE 2

/* Records take the upper half of a fragment's serials, and other packets the lower. */
#define TNL_SERIALS 32

static inline unsigned tnl_plain_serial(unsigned type, uint32_t id)
{
    return (type + (uint8_t)id) % TNL_SERIALS;
}

static inline bool tnl_is_record(unsigned type)
{
    return (type & ~(unsigned)(TNL_RECORD_PHASE | TNL_RECORD_KIND)) == TNL_RECORD_TYPE;
}

static inline bool tnl_is_handshake(unsigned type)
{
    return type >= TNL_PACKET_HANDSHAKE && type <= TNL_PACKET_COOKIE_HELLO;
}

#endif
