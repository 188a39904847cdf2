/* The parts of handshake.h that a channel has no use for. */
#include "base/bytes.h"
#include "base/stack.h"
#include "handshake/driver.h"

size_t tnl_handshake_size(const tnl_config *config)
{
    return tnl_handshake_accepts(config) ? config->suite->workspace + sizeof(void *) : 0;
}

tnl_status tnl_handshake_init(tnl_handshake **handshake, void *memory, size_t size,
                              const tnl_config *config)
{
    size_t needed = tnl_handshake_size(config);
    if (handshake == NULL || memory == NULL || needed == 0) {
        return TNL_ERR_ARGUMENT;
    }
    if (size < needed) {
        return TNL_ERR_SIZE;
    }
    *handshake = tnl_align(memory);
    tnl_handshake_reset(*handshake, config, 0);
    (*handshake)->bare = true;
    return TNL_OK;
}

int tnl_handshake_next(const tnl_handshake *handshake)
{
    return handshake->next;
}

tnl_status tnl_handshake_work(tnl_handshake *handshake, unsigned budget)
{
    tnl_handshake_run(handshake, budget);
    return handshake->next == TNL_NEXT_WORK ? TNL_AGAIN : handshake->error;
}

const uint8_t *tnl_handshake_result(const tnl_handshake *handshake, size_t *size)
{
    bool ready = handshake->next == TNL_NEXT_READ || handshake->next == TNL_NEXT_WRITE ||
                 handshake->next == TNL_NEXT_DONE;
    *size = ready ? handshake->result_size : 0;
    return ready ? handshake->result : NULL;
}

tnl_status tnl_handshake_keys(const tnl_handshake *handshake, tnl_keys *keys)
{
    if (handshake->next != TNL_NEXT_DONE) {
        tnl_wipe(keys, sizeof *keys);
        return TNL_ERR_STATE;
    }
    tnl_copy(keys, handshake->keys, sizeof *keys);
    return TNL_OK;
}

void tnl_handshake_wipe(tnl_handshake *handshake)
{
    if (handshake->config != NULL) {
        tnl_wipe(handshake, handshake->config->suite->workspace);
    }
    tnl_wipe_stack_of_work();
    handshake->next = TNL_NEXT_FAILED;
    handshake->error = TNL_ERR_STATE;
}
