/* The caller's side of resumption.h. */
#include <tinlatch/resumption.h>

#include "module.h"

/* The module exports each function that is not static. NOLINTBEGIN(misc-use-internal-linkage) */

void EXPORT(use_resumption)(void)
{
    static tnl_feature feature = {.kind = &tnl_feature_resumption_initiator};
    add_feature(&feature);
}

/* In place of start, with the stored bytes in the buffer. */
tnl_status EXPORT(wake)(void)
{
    return tnl_channel_wake(channel, buffer);
}

int EXPORT(wake_outcome)(void)
{
    return tnl_channel_wake_outcome(channel);
}

const uint8_t *EXPORT(resumption)(void)
{
    return tnl_channel_resumption(channel);
}

tnl_status EXPORT(resumption_stored)(bool stored)
{
    return tnl_channel_resumption_stored(channel, stored);
}

/* NOLINTEND(misc-use-internal-linkage) */
