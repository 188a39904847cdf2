/* Adds resumption to the two channels of channel.c, and is the application's store at both. */
#include <tinlatch/resumption.h>

#include "base/bytes.h"

static uint8_t stored[2][TNL_RESUMPTION_SIZE];
static uint8_t stored_peer[32];

/* Returns the memory that it adds. */
int bench_add_resumption(tnl_config *config)
{
    static const tnl_feature features[] = {{.kind = &tnl_feature_resumption_initiator},
                                           {.kind = &tnl_feature_resumption_responder}};
    bool responder = config->role == TNL_RESPONDER;
    config->features = &features[responder];
    return responder ? TNL_RESUMPTION_RESPONDER_SIZE : TNL_RESUMPTION_INITIATOR_SIZE;
}

int bench_wake(tnl_channel *channel)
{
    return tnl_channel_wake(channel, stored[0]);
}

/* It stands in for the write to flash, which is the application's. */
int bench_store_on_device(tnl_channel *channel)
{
    tnl_copy(stored[0], tnl_channel_resumption(channel), TNL_RESUMPTION_SIZE);
    return tnl_channel_resumption_stored(channel, true);
}

int bench_store_on_server(tnl_channel *channel)
{
    tnl_resumption_request request;
    tnl_channel_resumption_request(channel, &request);
    if (request.kind == TNL_REQUEST_FIND_RESUMPTION) {
        return tnl_channel_resumption_found(channel, request.serial, stored[1], stored_peer, false);
    }
    tnl_copy(stored[1], request.resumption, TNL_RESUMPTION_SIZE);
    tnl_copy(stored_peer, request.peer, sizeof stored_peer);
    return tnl_channel_resumption_written(channel, request.serial, true);
}
