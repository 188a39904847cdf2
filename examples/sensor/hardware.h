/* What the sensor needs beyond board.h. */
#ifndef HARDWARE_H
#define HARDWARE_H

#include <tinlatch/status.h>

#include "board.h"

#define RADIO_MTU 20

void radio_send(const uint8_t *packet, size_t size);

/* The next whole packet, which lasts until the next call; or NULL. */
const uint8_t *radio_receive(size_t *size);

/* The microjoules in the capacitor that cryptography may use. */
uint32_t supply_charge(void);
void supply_spend(uint32_t microjoules);

/* The chip's temperature in quarters of a kelvin. */
uint32_t sensor_sample(void);

/* The count of failed logins, in flash. */
uint8_t failures_load(void);
tnl_status failures_store(void *context, uint8_t failures);

/* Whether button A is down. */
bool button_is_down(void);

#endif
