/* Alone in its file, so that the function is not inlined into the frame that it must lie below. */
#include "base/bytes.h"

/* A toolchain file sets what the core's back end needs. More would only raise the peak. */
#ifndef TNL_STACK_WIPE
#define TNL_STACK_WIPE 1024
#endif

#ifdef __GNUC__
__attribute__((noinline))
#endif
void tnl_wipe_stack(void)
{
    volatile uint32_t words[TNL_STACK_WIPE / 4];
    for (volatile uint32_t *word = words; word != words + TNL_STACK_WIPE / 4; word++) {
        *word = 0;
    }
}
