/* Authenticated encryption on a running Strobe state, as Disco has it. */
#ifndef TNL_SYMMETRIC_STROBE_AEAD_H
#define TNL_SYMMETRIC_STROBE_AEAD_H

#include <stdbool.h>

#include "symmetric/strobe.h"

/* The flag that turns a sending operation into its counterpart. */
static inline unsigned tnl_strobe_direction(bool sending)
{
    return sending ? 0 : TNL_STROBE_I;
}

/* Writes a tag, or uses one up and says whether it was right. */
bool tnl_strobe_tag(tnl_strobe *strobe, bool sending, uint8_t *tag);

/* AD unless it would be empty, ENC in place, and then the tag after the data. */
bool tnl_strobe_crypt(void *strobe, bool sending, uint8_t *data, size_t size,
                      const uint8_t *associated, size_t associated_size);

#endif
