/* A device calls three times, and loses its RAM after each: it shakes hands in full, and then wakes
 * twice. Two responders share one store. When the faults are over, it must resume again. */
#define NODES 4
#define DEVICE 0
#define CLONE 1
#define SECOND 2 /* it has the lower number, so it can overtake the first at any step */
#define FIRST 3
#include "nodes.pml"

#define CALLS 3
#define LAST_CALLS 3 /* a renewal, a full handshake and a wake */

/* Values of VARIANT, under each of which a message must come twice. */
#define RESTORING_IS_NO_EXCUSE 1
#define STORE_DOES_NOT_COMPARE 2

/* What outlasts a power cut: the device's ticket, and the store's row. */
int ticket, former_ticket;
typedef Row { int resumption; int id; byte next };
Row row, former_row;

byte variant;
byte route = FIRST;
int clone_connection;
byte downlink_session[NODES]; /* a responder has a message for the session that this wake opens */
bool has_resumed;
byte rounds;

#define destination(n) (n == DEVICE -> route : (n == CLONE -> FIRST : \
                        (connection == clone_connection -> CLONE : DEVICE)))
#define may_send(n) (n > CLONE -> node[n].state == TNL_OPEN && \
                                  node[n].sessions == downlink_session[n] \
                                : node[n].state == TNL_OPEN || is_starting[n])
#define needs_care(n) (n <= CLONE && node[n].memory != 0 && (node[n].state == TNL_FAILED || \
                       node[n].to_send == 0 && node[n].more != TNL_MORE_WAITS))

bool is_starting[NODES]; /* so its message can travel in the wake */

inline wake(who) {
    boot(who, SLEEPER, ticket);
    node[who].to_send = 1;
    is_starting[who] = true
}

inline restart(who) {
    boot(who, GATEWAY, 0);
    downlink_session[who] = 0
}

inline care(n) {
    has_resumed = has_resumed || n == DEVICE && node[n].resumed;
    switch_off(n);
    is_starting[n] = false
}

inline look_at_packet(n) {
    is_starting[n] = false;
    clone_connection = (n == CLONE -> connection : clone_connection)
}

inline copy_row(into, from) {
    into.resumption = from.resumption; into.id = from.id; into.next = from.next
}

inline write_row(n) {
    copy_row(former_row, row);
    row.resumption = node[n].subject; row.id = node[n].ticket_id; row.next = node[n].counter
}

inline store(n) {
    node[n].reply = true;
    if
    :: n == DEVICE -> former_ticket = ticket; ticket = node[n].subject
    :: n == CLONE /* it never wakes again */
    :: node[n].request == TNL_REQUEST_FIND_RESUMPTION ->
        node[n].reply = (row.id == node[n].ticket_id -> row.resumption : 0)
    :: node[n].request == TNL_REQUEST_ISSUE_RESUMPTION -> write_row(n)
    :: row.id == node[n].ticket_id &&
       (row.next < node[n].counter || variant == STORE_DOES_NOT_COMPARE) ->
        write_row(n);
        node[n].to_send = (rounds == CALLS || node[n].carrying != 0);
        downlink_session[n] = node[n].sessions + 1
    :: else -> node[n].reply = false
    fi
}

#define is_writing (busy != NODES && node[busy].request != TNL_REQUEST_NONE && \
                    !node[busy].has_reply)

inline own_fault() {
    if
    :: d_step { node[DEVICE].memory != 0 -> wake(DEVICE) }
    :: d_step { is_writing && busy == DEVICE ->
                c_code { now.ticket = torn(now.node[DEVICE].subject); }; wake(DEVICE) }
    :: d_step { restart(route) }
    :: d_step { is_writing -> call(busy, ANSWER, false) } /* the storage fails */
    :: d_step { node[DEVICE].memory == 0 && former_ticket != 0 -> ticket = former_ticket }
    :: d_step { node[CLONE].boots == 0 && ticket != 0 && (busy == NODES || is_writing) ->
                wake(CLONE) }
    :: d_step { busy == NODES -> route = FIRST + SECOND - route }
    :: d_step { busy == NODES && link?[eval(route), _] ->  /* both responders get the packet */
                link?<receiver, packet>; late!FIRST + SECOND - route, packet }
    :: d_step { busy == NODES -> /* the store is restored from a backup */
                copy_row(row, former_row); may_repeat = variant != RESTORING_IS_NO_EXCUSE }
    fi
}

inline next_round() {
    d_step {
        rounds++;
        if
        :: rounds == 1 ->
            c_code { now.faults = setting("FAULTS"); now.variant = setting("VARIANT"); };
            restart(FIRST);
            restart(SECOND)
        :: rounds == CALLS + 1 -> faults = 0; has_resumed = false
        :: rounds > CALLS + 1 -> rule(the_sides_meet_again, node[DEVICE].to_send == 0)
        :: else
        fi;
        finished = has_resumed && rounds > CALLS;
        rule(the_device_resumes_again, finished || rounds <= CALLS + LAST_CALLS);
        if
        :: !finished -> pass(10000); wake(DEVICE)
        :: else
        fi
    }
}

#include "world.pml"
