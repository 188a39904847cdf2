/* What `tinlatch provision` defines, declared so that the linter can read the examples. */
#include <tinlatch/config.h>

#define DEVICE_PEER_COUNT 1
#define DEVICE_COMBS NULL
extern const uint8_t device_secret_key[], device_public_key[], device_password_record[];
extern const tnl_peer device_peers[];
