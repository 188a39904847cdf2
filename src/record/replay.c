#include "record/replay.h"

bool tnl_replay_is_fresh(const tnl_replay *replay, uint32_t counter)
{
    return counter > replay->highest || (replay->highest - counter < TNL_REPLAY_WINDOW &&
                                         !(replay->seen[counter / 32 % 4] >> (counter % 32) & 1));
}

void tnl_replay_accept(tnl_replay *replay, uint32_t counter)
{
    if (counter > replay->highest) {
        uint32_t word = replay->highest / 32;
        for (unsigned cleared = 0; cleared < 4 && word < counter / 32; cleared++) {
            replay->seen[++word % 4] = 0;
        }
        replay->highest = counter;
    }
    replay->seen[counter / 32 % 4] |= (uint32_t)1 << (counter % 32);
}
