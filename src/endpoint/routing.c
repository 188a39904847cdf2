/* Input finds its caller, and output its address.
 *
 * On a datagram link any source address may be forged. So records go to the address that the peer
 * has proved. All else goes back to the source of its request, and is paid for: a host gets no more
 * bytes of that than it has sent. */
#include "base/bytes.h"
#include "base/inlining.h"
#include "channel/features.h"
#include "channel/long_refresh.h"
#include "channel/output.h"
#include "channel/session.h"
#include "channel/work.h"
#include "endpoint/callers.h"
#include "endpoint/lists.h"
#include "endpoint/offers.h"
#include "endpoint/seats.h"
#include "endpoint/slots.h"

/* A cookie is good in its own span of 128 seconds, and in the next. */
enum { COOKIE_SPAN_SHIFT = 7 };

typedef struct {
    const tnl_offer *offer; /* the port's default */
    const uint8_t *address;
    uint32_t route;
} origin;

static tnl_status tally(tnl_endpoint *endpoint, unsigned which)
{
    endpoint->tallies[which]++;
    return TNL_DROPPED;
}

static bool same_address(const tnl_endpoint *endpoint, const uint8_t *a, const uint8_t *b)
{
    return tnl_equal(a, b, endpoint->config->address_size);
}

static bool same_host(const tnl_endpoint *endpoint, const uint8_t *a, const uint8_t *b)
{
    return tnl_equal(a, b, tnl_host_size(endpoint->config));
}

static tnl_caller *welcome(tnl_endpoint *endpoint, const origin *from)
{
    tnl_caller *caller = NULL;
    if (tnl_seats_make_room(endpoint, from->address, false)) {
        caller = tnl_caller_create(endpoint, from->offer, from->address, from->route);
    }
    if (caller == NULL) {
        endpoint->tallies[TNL_TALLY_BUSY]++;
        return NULL;
    }
    caller->channel.borrow_workspace = tnl_lend_workspace;
    tnl_seat_take(caller);
    endpoint->callers_this_second++;
    return caller;
}

/* The input was the peer's newest record. */
static void hear(tnl_caller *caller)
{
    tnl_endpoint *endpoint = caller->endpoint;
    if (!tnl_is_anonymous(&caller->channel)) {
        caller->address_proved = true;
    } else if (!same_host(endpoint, tnl_address_of(caller), tnl_source_of(caller))) {
        caller->address_proved = false; /* anyone could aim a session at a victim */
        caller->packet_paid = false;
    }
    tnl_copy(tnl_address_of(caller), tnl_source_of(caller), endpoint->config->address_size);
    caller->heard_second = endpoint->second;
    caller->owes_answer = false;
    caller->news |= TNL_NEWS_HEARD;
    tnl_requeue(caller, TNL_QUEUE_OPEN);
    /* Pieces take many round trips. Only a record of the refresh itself makes an answer due. */
    if (tnl_refreshes_in_pieces(&caller->channel) && caller->channel.exchange.due) {
        tnl_seat_renew(caller);
    }
}

static tnl_status deliver(tnl_caller *caller, const uint8_t *bytes, size_t size, size_t *used)
{
    tnl_channel *channel = &caller->channel;
    if (!tnl_caller_touch(caller)) {
        return TNL_DROPPED;
    }
    if (size == 0) {
        return TNL_OK;
    }
    tnl_status status = tnl_channel_input(channel, bytes, size, used, caller->endpoint->now);
    if (status == TNL_VERIFIED) {
        hear(caller);
    }
    if (caller->live && channel->session.open && caller->confirmed != channel->outbox.settled) {
        caller->confirmed = channel->outbox.settled;
        caller->news |= TNL_NEWS_CONFIRMED;
    }
    return status < 0 ? TNL_DROPPED : status;
}

/* Connections. */

static uint32_t connection_route(const tnl_endpoint *endpoint, const uint8_t *address)
{
    return tnl_spread(endpoint, address, endpoint->config->address_size);
}

static tnl_caller *find_connection(const tnl_endpoint *endpoint, unsigned port,
                                   const uint8_t *address)
{
    uint32_t route = connection_route(endpoint, address);
    tnl_caller *caller = NULL;
    do {
        caller = tnl_index_find(endpoint, TNL_BY_ROUTE, route, caller);
    } while (caller != NULL &&
             !(caller->port == port && same_address(endpoint, tnl_address_of(caller), address)));
    return caller;
}

void tnl_endpoint_disconnect(tnl_endpoint *endpoint, unsigned port, const uint8_t *address)
{
    tnl_caller *caller = find_connection(endpoint, port, address);
    if (caller != NULL) {
        tnl_caller_dismiss(caller, TNL_CAUSE_DROPPED, false);
    }
}

/* Datagrams. */

static tnl_caller *find_by_id(const tnl_endpoint *endpoint, const origin *from, uint32_t id)
{
    tnl_caller *caller = NULL;
    do {
        caller = tnl_index_find(endpoint, TNL_BY_ROUTE, from->route, caller);
    } while (caller != NULL && !(caller->port == from->offer->port && caller->id == id));
    return caller;
}

static bool is_crowded(const tnl_endpoint *endpoint)
{
    return tnl_seats_taken(endpoint) > (tnl_seat_count(endpoint->config) - 1) / 4;
}

static bool takes_wakes(const tnl_config *config)
{
    const tnl_feature *feature = config->features;
    while (feature != NULL && !feature->kind->takes_wakes) {
        feature = feature->next;
    }
    return feature != NULL;
}

/* Whether a hello has its cookie. If not, it is offered one. Not the whole address goes into that,
 * as a NAT may change the port from one packet to the next. */
static bool passes_cookie_check(tnl_endpoint *endpoint, const origin *from, const tnl_head *hello)
{
    const tnl_endpoint_config *config = endpoint->config;
    tnl_cookie_inputs inputs = {endpoint->cookie_secret, from->address, tnl_host_size(config),
                                endpoint->second >> COOKIE_SPAN_SHIFT};
    if (tnl_cookie_check(hello, &inputs)) {
        return true;
    }
    size_t size = tnl_cookie_offer(endpoint->answer, hello, &inputs);
    if (size != 0) {
        tnl_endpoint_answer(endpoint, from->offer->port, from->address, size);
    }
    return false;
}

/* Only a packet's first piece is answered, so that a notice never amplifies. */
static void refuse_datagram(tnl_endpoint *endpoint, const origin *from, const tnl_head *head,
                            unsigned reason)
{
    if (head->size != 0) {
        tnl_endpoint_notify(endpoint, from->offer->port, from->address, head->id, reason);
    }
}

/* A hint about a handshake that we do not know. Its hello may have been lost whole, and a notice
 * would end the attempt. So a query is told that no piece has come. */
static bool dismiss_hint(tnl_endpoint *endpoint, const origin *from, const tnl_head *head)
{
    if (head->size <= TNL_HINT_BITMAP || !tnl_is_hint(head->packet[0]) ||
        head->packet[TNL_HEADER_SIZE] >= TNL_SERIALS) {
        return false;
    }
    if (head->packet[0] == TNL_PACKET_QUERY) {
        tnl_copy(endpoint->answer, head->packet, TNL_HINT_BITMAP);
        endpoint->answer[0] = TNL_PACKET_REPORT;
        endpoint->answer[TNL_HINT_BITMAP] = 0;
        tnl_endpoint_answer(endpoint, from->offer->port, from->address, TNL_HINT_BITMAP + 1);
    }
    return head->packet[0] != TNL_PACKET_REQUEST;
}

/* Nothing here costs more than a hash, until the caller has a seat. */
TNL_ONE_COPY static tnl_caller *greet(tnl_endpoint *endpoint, const origin *from,
                                      const tnl_head *head, int kind)
{
    bool wake =
        (kind == TNL_SORT_WAKE || kind == TNL_SORT_WAKE_TAIL) && takes_wakes(from->offer->config);
    if (!wake && kind != TNL_SORT_HELLO && kind != TNL_SORT_HELLO_TAIL) {
        if (!dismiss_hint(endpoint, from, head)) {
            refuse_datagram(endpoint, from, head, TNL_NOTICE_UNKNOWN);
        }
        tally(endpoint, TNL_TALLY_UNKNOWN_CONNECTION);
        return NULL;
    }
    /* A wake costs no curve arithmetic, so only a want of seats makes it fetch a cookie. */
    bool too_many = endpoint->callers_this_second >= endpoint->config->without_cookie;
    bool with_cookie = is_crowded(endpoint) || (too_many && !wake);
    if (with_cookie && !passes_cookie_check(endpoint, from, head)) {
        tally(endpoint, TNL_TALLY_NO_COOKIE);
        return NULL;
    }
    tnl_caller *caller = welcome(endpoint, from);
    if (caller != NULL) {
        caller->id = head->id;
        caller->address_proved = with_cookie;
        caller->skipped_cookie = too_many && !with_cookie;
    } else if (endpoint->config->tell_busy) {
        refuse_datagram(endpoint, from, head, TNL_NOTICE_BUSY);
    }
    return caller;
}

/* A hello has the id of a session. Among 100,000 of those ids do collide, and the caller must draw
 * another. But "busy" would end the attempt of a caller whose own hello has merely come late. */
static tnl_status turn_away_hello(tnl_caller *caller, const origin *from, const tnl_head *head)
{
    tnl_endpoint *endpoint = caller->endpoint;
    const uint8_t *own = tnl_address_of(caller);
    bool opening = !caller->channel.session.heard &&
                   endpoint->now - caller->stepped < tnl_grace(endpoint->config);
    bool late = opening ? same_host(endpoint, own, from->address)
                        : same_address(endpoint, own, from->address);
    if (!late) {
        refuse_datagram(endpoint, from, head, TNL_NOTICE_BUSY);
    }
    return tally(endpoint, TNL_TALLY_ID_IN_USE);
}

/* A record that a session cannot open may belong to one that we have forgotten, and whose id has
 * been drawn again. Its sender is told; and if it is elsewhere, this session is not blamed. */
static tnl_status deliver_datagram(tnl_caller *caller, const origin *from, const uint8_t *datagram,
                                   size_t size)
{
    tnl_endpoint *endpoint = caller->endpoint;
    tnl_channel *channel = &caller->channel;
    uint16_t forged = channel->counts[TNL_COUNT_FORGED];
    uint16_t replayed = channel->counts[TNL_COUNT_REPLAYED];
    bool tampered = channel->session.tampered;
    tnl_status status = deliver(caller, datagram, size, NULL);
    bool was_forged = forged != channel->counts[TNL_COUNT_FORGED];
    if (!was_forged && replayed == channel->counts[TNL_COUNT_REPLAYED]) {
        return status;
    }
    bool elsewhere = !same_address(endpoint, tnl_address_of(caller), from->address);
    if (elsewhere || was_forged) {
        tnl_endpoint_notify(endpoint, caller->port, from->address, caller->id, TNL_NOTICE_UNKNOWN);
        caller->credit = (uint16_t)(caller->credit - TNL_NOTICE_SIZE); /* out of this datagram */
    }
    if (elsewhere) {
        channel->counts[TNL_COUNT_FORGED] = forged;
        channel->counts[TNL_COUNT_REPLAYED] = replayed;
        channel->session.tampered = tampered;
        tally(endpoint, TNL_TALLY_UNKNOWN_CONNECTION);
    }
    return status;
}

/* False if the datagram must not take the place of a request that is yet to be answered. */
static bool note_source(tnl_caller *caller, const uint8_t *address, size_t size)
{
    tnl_endpoint *endpoint = caller->endpoint;
    uint8_t *source = tnl_source_of(caller);
    if (!same_address(endpoint, source, address)) {
        if (!caller->channel.session.open &&
            tnl_exchange_is(&caller->channel, TNL_STAGES_COMPUTING | TNL_STAGE_ADMITTING)) {
            return false;
        }
        if (!same_host(endpoint, source, address)) {
            caller->credit = 0;
            caller->packet_paid = false; /* the rest of it must not go to the new host for free */
            caller->changed_host = true;
        }
        tnl_copy(source, address, endpoint->config->address_size);
    }
    caller->credit =
        size < UINT16_MAX - (size_t)caller->credit ? (uint16_t)(caller->credit + size) : UINT16_MAX;
    return true;
}

static tnl_status take_datagram(tnl_endpoint *endpoint, origin *from, const uint8_t *datagram,
                                size_t size)
{
    tnl_head head;
    int kind = tnl_datagram_sort(&head, datagram, size);
    if (kind == TNL_SORT_JUNK) {
        return tally(endpoint, TNL_TALLY_JUNK);
    }
    uint8_t id[TNL_ID_SIZE];
    tnl_store(id, head.id, sizeof id);
    from->route = tnl_spread(endpoint, id, sizeof id);
    tnl_caller *caller = find_by_id(endpoint, from, head.id);
    if (caller == NULL) {
        caller = greet(endpoint, from, &head, kind);
    } else if (kind == TNL_SORT_HELLO && caller->channel.session.open) {
        return turn_away_hello(caller, from, &head);
    }
    if (caller == NULL || !note_source(caller, from->address, size)) {
        return TNL_DROPPED;
    }
    return deliver_datagram(caller, from, datagram, size);
}

tnl_status tnl_endpoint_input(tnl_endpoint *endpoint, unsigned port, const uint8_t *address,
                              const uint8_t *bytes, size_t size, size_t *used, uint32_t now_ms)
{
    origin from = {tnl_default_offer(endpoint->config, port), address, 0};
    if (used != NULL) {
        *used = size;
    }
    if (from.offer == NULL || (address == NULL && endpoint->config->address_size > 0) ||
        (bytes == NULL && size > 0)) {
        return TNL_ERR_ARGUMENT;
    }
    tnl_endpoint_clock(endpoint, now_ms);
    if (tnl_is_shared(from.offer->config)) {
        return take_datagram(endpoint, &from, bytes, size);
    }
    tnl_caller *caller = find_connection(endpoint, port, address);
    if (caller == NULL) {
        from.route = connection_route(endpoint, address);
        caller = welcome(endpoint, &from);
    }
    return caller != NULL ? deliver(caller, bytes, size, used) : TNL_ERR_BUSY;
}

/* Output. */

/* The bytes that the sender's packet will take on a datagram link. Of one that is being mended,
 * only some pieces go. */
static uint32_t cost(const tnl_channel *channel, size_t mtu)
{
    const tnl_sender *sender = &channel->sender;
    const size_t header_size = channel->config->link->fragment_header_size;
    if (sender->size <= mtu) {
        return sender->size;
    }
    size_t piece_size = sender->pieces.piece_size;
    if (piece_size == 0 || piece_size > mtu - header_size) {
        piece_size = mtu - header_size;
    }
    uint32_t total = 0;
    for (unsigned copy = 0; copy <= sender->pieces.repeats; copy++) {
        unsigned index = 0;
        for (size_t sent = 0; sent < sender->size; sent += piece_size, index++) {
            size_t rest = sender->size - sent;
            if (index >= TNL_HINT_BITS || !tnl_has_bit(sender->own.hint + TNL_HINT_BITMAP, index)) {
                total += (uint32_t)(header_size + (rest < piece_size ? rest : piece_size));
            }
        }
    }
    return total;
}

/* All of a packet or none, so that the credit from repeated requests adds up. */
static bool pay(tnl_caller *caller, size_t mtu)
{
    bool record = !tnl_sends_reply(&caller->channel);
    if (record && caller->address_proved) {
        return true;
    }
    uint32_t bytes = cost(&caller->channel, mtu);
    if (bytes > caller->credit ||
        (record && !same_host(caller->endpoint, tnl_address_of(caller), tnl_source_of(caller)))) {
        return false;
    }
    caller->credit = (uint16_t)(caller->credit - bytes);
    return true;
}

/* To the channel, this is a loss like any other. A ping may be within means where a message is not,
 * and the answer to it proves the address. An anonymous peer can prove none, and must call again.
 */
static void hold_back(tnl_caller *caller)
{
    tnl_channel *channel = &caller->channel;
    bool unproved = caller->live && !caller->address_proved && !tnl_sends_reply(channel);
    size_t size = channel->sender.size;
    channel->sender.size = 0;
    tally(caller->endpoint, TNL_TALLY_UNPAID_REPLY);
    if (unproved && tnl_is_anonymous(channel)) {
        tnl_caller_dismiss(caller, TNL_CAUSE_MOVED, false);
    } else if (!caller->address_proved && channel->session.open && !tnl_is_anonymous(channel) &&
               size > TNL_RECORD_OVERHEAD && caller->credit >= TNL_RECORD_OVERHEAD) {
        tnl_session_signal(&channel->session, TNL_KIND_PING);
    }
}

static size_t give_answer(tnl_endpoint *endpoint, uint8_t *out, size_t capacity)
{
    size_t size =
        endpoint->told_answer && endpoint->answer_size <= capacity ? endpoint->answer_size : 0;
    tnl_copy(out, endpoint->answer, size);
    endpoint->answer_size = 0;
    return size;
}

size_t tnl_endpoint_output(tnl_endpoint *endpoint, uint32_t handle, uint8_t *out, size_t capacity)
{
    if (handle == 0) {
        return give_answer(endpoint, out, capacity);
    }
    tnl_caller *caller = tnl_caller_find(endpoint, handle);
    if (caller == NULL || !caller->told_output || caller->channel.sender.size == 0) {
        return 0;
    }
    tnl_channel *channel = &caller->channel;
    if (capacity < (channel->config->link == &tnl_link_stream ? 1 : TNL_MIN_MTU)) {
        return 0;
    }
    caller->told_output = false;
    tnl_enqueue(caller, TNL_QUEUE_READY);
    if (tnl_is_shared(channel->config) && !caller->packet_paid && !pay(caller, capacity)) {
        hold_back(caller);
        return 0;
    }
    size_t size = tnl_channel_output(channel, out, capacity, endpoint->now);
    caller->packet_paid = channel->sender.size != 0;
    return size;
}
