/* The two ends of a channel. Each call goes through ends.c, which checks the rules after it. */
#ifndef ENDS_H
#define ENDS_H

#include "fuzz.h"

enum { MAX_LOGGED = 512, MAX_QUEUED = 16, MAX_MTU = TNL_MIN_MTU + 255 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint32_t ticket; /* 0 unless the outcome is awaited */
    bool confirmed, delivered;
} logged;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} piece;

typedef struct {
    party *party;
    tnl_channel *channel;
    tnl_channel as_laid_out;
    uint8_t *memory;
    tnl_poll poll;
    size_t mtu;
    uint32_t receipt;
    bool hostile;          /* it has used its keys against the protocol */
    bool lies;             /* about its limits */
    uint8_t limits[2];     /* those that it then gives */
    size_t sent, in_order; /* no confirmed message before in_order may still arrive */
    logged log[MAX_LOGGED];
    size_t queued; /* outputs that are on their way, oldest first */
    piece queue[MAX_QUEUED];
    size_t outputs; /* so far; a stranger has recorded the last few */
    piece recorded[MAX_QUEUED];
} end;

extern end ends[2];
extern uint32_t now;

static inline end *other(const end *self)
{
    return &ends[self == ends];
}

static inline bool ends_are_honest(void)
{
    return !ends[0].hostile && !ends[1].hostile;
}

/* False if the tape chose a suite that no channel takes. */
bool set_up_ends(void);
void boot(end *self);
void shut_down(end *self);

void poll_end(end *self);
void work(end *self, unsigned budget);
void output(end *self);
void input(end *self, const uint8_t *bytes, size_t size);
/* Gives an output to the other end. One that is kept will come again. */
void deliver(end *sender, size_t index, bool keep);
void forget(end *sender, size_t index);
void log_message(end *self, const uint8_t *bytes, size_t size, bool confirmed, uint32_t ticket);
void receive(end *self, size_t capacity);
void decide(end *self, bool kindly);
/* Meets wants and carries outputs without loss, for so many steps or until both ends sleep. */
bool pump(unsigned steps);

#endif
