/* The replay window: a ring of bits that moves a word at a time, as in RFC 6479. */
#ifndef TNL_RECORD_REPLAY_H
#define TNL_RECORD_REPLAY_H

#include <stdbool.h>
#include <stdint.h>

/* Of the four words, the newest is only partly in the past. */
#define TNL_REPLAY_WINDOW 96

/* All zeros is a window that has accepted nothing. */
typedef struct {
    uint32_t highest;
    uint32_t seen[4];
} tnl_replay;

bool tnl_replay_is_fresh(const tnl_replay *replay, uint32_t counter);

/* Call it only for a fresh counter, and only after its record's tag has been checked. */
void tnl_replay_accept(tnl_replay *replay, uint32_t counter);

#endif
