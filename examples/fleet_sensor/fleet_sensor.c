/* A battery sensor. Each boot is one wake: it logs a reading, reports all that are unconfirmed,
 * takes what waits at the gateway, and sleeps with its RAM lost. README.md has its messages. */
#include <tinlatch/provision.h>
#include <tinlatch/resumption.h>
#include <tinlatch/rotation.h>

#include "../image/image.h"
#include "board.h"
#include "radio.h"
#include "sleeper.h"
#include "storage.h"

enum { BACKLOG = 8, LONGEST_WAKE_MS = 120000, LONGEST_SLEEP_SECONDS = 86400 };

/* The store's keys. Reading n is under READINGS + n % BACKLOG. A later layout of the values has its
 * version under LAYOUT, in one byte; version 1 has nothing there. */
enum { RESUMPTION, KEYRING, PAUSE, IMAGE, CONFIRMED, READINGS, LAYOUT = 252 };

typedef struct {
    uint32_t number;
    int16_t temperature;
    uint16_t version;
} reading;

static const uint8_t signer[32] = {SIGNER_KEY};
static const image_slot image = {&board_image_flash, &board_flash, IMAGE, signer};
static const uint8_t gateway_address[RADIO_ADDRESS_SIZE];

static tnl_status store_keyring(void *context, const uint8_t *bytes)
{
    (void)context;
    bool stored = store_put_secret(&board_flash, KEYRING, bytes, TNL_KEYRING_STORED_SIZE);
    return stored ? TNL_OK : TNL_ERR_STORAGE;
}

/* The provisioned record adds the keys to both configurations. */
static tnl_keyring_config keyring_config = {.store = store_keyring};
static const tnl_feature resumption = {.kind = &tnl_feature_resumption_initiator};
static tnl_peer gateway;
static tnl_config config = {
    .suite = &tnl_suite_julia,
    .role = TNL_INITIATOR,
    .early_data = true,
    .max_message = IMAGE_MESSAGE_SIZE,
    .random = board_random,
    .link = &tnl_link_datagram,
    .timeout_ms = 10000,
    .keepalive_ms = 5000, /* or it would go on listening to a gateway that is gone */
    .features = &resumption,
};
static uint8_t
    memory[TNL_CHANNEL_SIZE(JULIA, IMAGE_MESSAGE_SIZE, 1) + TNL_RESUMPTION_INITIATOR_SIZE];
static uint8_t keyring_memory[TNL_FLEET_KEYRING_SIZE];
static uint8_t buffer[RADIO_MTU];

static uint32_t stored_number(uint8_t key, uint32_t otherwise)
{
    const uint32_t *number = store_get(&board_flash, key, sizeof *number);
    return number != NULL ? *number : otherwise;
}

static const reading *logged(uint32_t number)
{
    return store_get(&board_flash, READINGS + number % BACKLOG, sizeof(reading));
}

/* Its number, which no earlier boot has had; or 0 if the flash has failed. */
static uint32_t log_reading(void)
{
    reading next = {1, board_temperature(), (uint16_t)image_get_progress(&image)->version};
    for (uint32_t i = 0; i < BACKLOG; i++) {
        const reading *earlier = logged(i);
        if (earlier != NULL && earlier->number >= next.number) {
            next.number = earlier->number + 1;
        }
    }
    uint8_t key = READINGS + next.number % BACKLOG;
    return store_put(&board_flash, key, &next, sizeof next) ? next.number : 0;
}

/* While an image is arriving, or after one was refused, its progress follows the reading. */
static void send_reading(tnl_channel *channel, uint32_t number, uint32_t *ticket)
{
    const image_progress *progress = image_get_progress(&image);
    const reading *found = logged(number);
    const struct {
        reading reading;
        uint32_t id;
        uint16_t state, pieces;
    } report = {{found->number, found->temperature, found->version},
                progress->id,
                progress->state,
                progress->pieces};
    bool is_news = progress->state == IMAGE_ARRIVING || progress->state == IMAGE_REFUSED;
    tnl_channel_send(channel, (const uint8_t *)&report, is_news ? sizeof report : sizeof *found,
                     ticket);
}

/* A downlink is a number of seconds to sleep, in digits, or a piece of an image. False if it could
 * not be stored. */
static bool obey(const uint8_t *message, size_t size)
{
    uint32_t seconds = 0;
    for (size_t i = 0; i < size && seconds <= LONGEST_SLEEP_SECONDS; i++) {
        if (message[i] < '0' || message[i] > '9') {
            return image_take(&image, message, size);
        }
        seconds = 10 * seconds + (message[i] - '0');
    }
    return seconds == 0 || seconds > LONGEST_SLEEP_SECONDS ||
           store_put(&board_flash, PAUSE, &seconds, sizeof seconds);
}

/* Meets one of the channel's wants, or waits. False once this wake is over. */
static bool serve(tnl_channel *channel, bool may_sleep)
{
    uint32_t now = board_millis();
    tnl_poll poll;
    tnl_channel_poll(channel, &poll, now);
    const radio_packet *packet = poll.wants == 0 ? radio_receive() : NULL;
    if (poll.wants & TNL_WANT_OUTPUT) {
        radio_send(gateway_address, buffer, tnl_channel_output(channel, buffer, RADIO_MTU, now));
    } else if (poll.wants & TNL_WANT_RECV) {
        /* Its acknowledgement leaves only after it is stored. */
        size_t size;
        tnl_status status = tnl_channel_recv(channel, buffer, sizeof buffer, &size, NULL);
        return status != TNL_OK || obey(buffer, size);
    } else if (poll.wants & TNL_WANT_REQUEST) {
        const uint8_t *next = tnl_channel_resumption(channel);
        bool stored = store_put_secret(&board_flash, RESUMPTION, next, TNL_RESUMPTION_SIZE);
        tnl_channel_resumption_stored(channel, stored);
    } else if (poll.wants & TNL_WANT_WORK) {
        tnl_channel_work(channel, 10);
    } else if (packet != NULL) {
        tnl_channel_input(channel, packet->bytes, packet->size, NULL, now);
    } else if (may_sleep || poll.state == TNL_CLOSED || poll.state == TNL_FAILED) {
        return false;
    } else {
        board_sleep(poll.sleep_ms);
    }
    return now < LONGEST_WAKE_MS;
}

/* A reading that is in doubt goes again, in this wake or a later one, under the same number. */
static void converse(tnl_channel *channel, uint32_t newest)
{
    uint32_t number = stored_number(CONFIRMED, 0) + 1;
    if (newest - number >= BACKLOG) {
        number = newest - (BACKLOG - 1);
    }
    uint32_t ticket = 0;
    tnl_channel_wake(channel, store_get(&board_flash, RESUMPTION, TNL_RESUMPTION_SIZE));
    while (number <= newest) {
        if (ticket == 0) {
            send_reading(channel, number, &ticket);
        }
        if (!serve(channel, false)) {
            return;
        }
        int outcome = ticket != 0 ? tnl_channel_outcome(channel, ticket) : TNL_PENDING;
        if (outcome == TNL_CONFIRMED) {
            store_put(&board_flash, CONFIRMED, &number, sizeof number);
            number++;
        }
        ticket = outcome == TNL_PENDING ? ticket : 0;
    }
    /* The gateway answers a close with its own, once nothing waits for us any more. */
    bool nothing_waits = tnl_channel_more(channel) == TNL_MORE_NONE;
    if (!nothing_waits) {
        tnl_channel_close(channel);
    }
    while (serve(channel, nothing_waits)) {
    }
}

static void report(uint32_t newest)
{
    tnl_keyring *keyring;
    tnl_channel *channel;
    const uint8_t *keys = store_get(&board_flash, KEYRING, TNL_KEYRING_STORED_SIZE);
    config.boot_counter = newest;
    if (tnl_keyring_init(&keyring, keyring_memory, sizeof keyring_memory, &keyring_config, &config,
                         keys) != TNL_OK) {
        return;
    }
    if (!tnl_channel_init(&channel, memory, sizeof memory, tnl_keyring_channel_config(keyring))) {
        converse(channel, newest);
        tnl_channel_wipe(channel);
    }
    tnl_keyring_wipe(keyring);
}

int main(void)
{
    if (tnl_provision_read(&config, &gateway, 1, "julia", board_record, BOARD_RECORD_SIZE) < 0 ||
        tnl_provision_read_keyring(&keyring_config, board_record, BOARD_RECORD_SIZE) < 0) {
        return 1;
    }
    uint32_t newest = store_get(&board_flash, LAYOUT, 1) == NULL ? log_reading() : 0;
    if (newest != 0) {
        report(newest);
    }
    radio_switch_off();
    board_power_down(stored_number(PAUSE, SLEEP_SECONDS));
}
