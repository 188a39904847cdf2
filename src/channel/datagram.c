/* What a server does with a datagram before it has a channel for it. */
#include "base/bytes.h"
#include "channel/wire.h"

int tnl_datagram_peek(const uint8_t *datagram, size_t size, uint32_t *connection_id)
{
    *connection_id = 0;
    if (size < TNL_NOTICE_SIZE) {
        return TNL_DATAGRAM_JUNK;
    }
    unsigned type = datagram[0];
    *connection_id = tnl_load(datagram + 1, TNL_ID_SIZE);
    if (type >= (TNL_FRAGMENT | TNL_FRAGMENT_HAS_ID)) {
        return TNL_DATAGRAM_FRAGMENT;
    }
    if (type == TNL_PACKET_HANDSHAKE || type == TNL_PACKET_COOKIE_HELLO) {
        return TNL_DATAGRAM_HELLO;
    }
    /* Notices and cookies are junk to a server, so two servers never answer each other. */
    return tnl_is_handshake(type) || tnl_is_record(type) ? TNL_DATAGRAM_OTHER : TNL_DATAGRAM_JUNK;
}

size_t tnl_datagram_refuse(uint8_t notice[TNL_NOTICE_SIZE], const uint8_t *datagram, size_t size)
{
    uint32_t id;
    int kind = tnl_datagram_peek(datagram, size, &id);
    if (kind == TNL_DATAGRAM_JUNK) {
        return 0;
    }
    notice[0] = TNL_PACKET_NOTICE;
    tnl_store(notice + 1, id, TNL_ID_SIZE);
    notice[TNL_HEADER_SIZE] = kind == TNL_DATAGRAM_HELLO ? TNL_NOTICE_BUSY : TNL_NOTICE_UNKNOWN;
    return TNL_NOTICE_SIZE;
}
