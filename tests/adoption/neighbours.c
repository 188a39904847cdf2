/* One program with three cryptographic libraries, which must agree on an X25519 public key. */
#include <mbedtls/ecdh.h>
#include <sodium.h>
#include <string.h>
#include <tinlatch/primitives.h>
#include <tinlatch/tinlatch.h>

static int draw(void *context, unsigned char *out, size_t size)
{
    (void)context;
    randombytes_buf(out, size);
    return 0;
}

static int mbed_key_pair(uint8_t secret[32], uint8_t public_key[32])
{
    mbedtls_ecp_group group;
    mbedtls_mpi scalar;
    mbedtls_ecp_point point;
    size_t size;
    mbedtls_ecp_group_init(&group);
    mbedtls_mpi_init(&scalar);
    mbedtls_ecp_point_init(&point);
    const int failed = mbedtls_ecp_group_load(&group, MBEDTLS_ECP_DP_CURVE25519) ||
                       mbedtls_ecdh_gen_public(&group, &scalar, &point, draw, NULL) ||
                       mbedtls_mpi_write_binary_le(&scalar, secret, 32) ||
                       mbedtls_ecp_point_write_binary(&group, &point, MBEDTLS_ECP_PF_UNCOMPRESSED,
                                                      &size, public_key, 32);
    mbedtls_ecp_point_free(&point);
    mbedtls_mpi_free(&scalar);
    mbedtls_ecp_group_free(&group);
    return failed;
}

int main(void)
{
    uint8_t secret[32];
    uint8_t mbed[32];
    uint8_t sodium[32];
    uint8_t ours[32];
    return sodium_init() < 0 || mbed_key_pair(secret, mbed) ||
           crypto_scalarmult_base(sodium, secret) || tnl_x25519_public_key(ours, secret) ||
           memcmp(ours, mbed, 32) != 0 || memcmp(ours, sodium, 32) != 0;
}
