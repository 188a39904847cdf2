#include "symmetric/strobe_aead.h"

#include "base/bytes.h"
#include "symmetric/cipher.h"

bool tnl_strobe_tag(tnl_strobe *strobe, bool sending, uint8_t *tag)
{
    if (sending) {
        tnl_wipe(tag, TNL_TAG_SIZE);
    }
    tnl_strobe_transform(strobe, TNL_STROBE_SEND_MAC | tnl_strobe_direction(sending), tag,
                         TNL_TAG_SIZE);
    return sending || tnl_is_zero(tag, TNL_TAG_SIZE);
}

bool tnl_strobe_crypt(void *strobe, bool sending, uint8_t *data, size_t size,
                      const uint8_t *associated, size_t associated_size)
{
    if (associated_size > 0) {
        tnl_strobe_absorb(strobe, TNL_STROBE_AD, associated, associated_size);
    }
    tnl_strobe_transform(strobe, TNL_STROBE_SEND_ENC | tnl_strobe_direction(sending), data, size);
    return tnl_strobe_tag(strobe, sending, data + size);
}
