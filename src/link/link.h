/* How packets cross a link: in frames or in fragments. Nothing here knows any cryptography. */
#ifndef TNL_LINK_LINK_H
#define TNL_LINK_LINK_H

#include "tinlatch/tinlatch.h"

/* A packet's first byte is below this, and a fragment's is not. */
#define TNL_FRAGMENT 0x80
#define TNL_FRAGMENT_HAS_ID 0x40
#define TNL_MAX_FRAGMENTS 128

/* Every packet starts with its type and its connection id. */
#define TNL_ID_SIZE 4
#define TNL_HEADER_SIZE (1 + TNL_ID_SIZE)

typedef struct {
    uint8_t *packet;
    uint16_t capacity;
    uint16_t size; /* of the packet that has just been completed */
    union {
        struct {
            uint16_t length; /* so far, with the checksum */
            uint16_t remainder;
            bool escaped;
        } frame;
        struct {
            uint8_t arrived[TNL_MAX_FRAGMENTS / 8];
            uint16_t piece_size; /* 0 until a piece other than the last has come */
            uint16_t last_size;  /* 0 until the last has come */
            uint8_t last_index;
            uint8_t extent; /* one more than the highest index, the last piece aside */
            uint8_t count;
            uint8_t first_byte; /* of the fragments being gathered */
        } pieces;
    } partial;
} tnl_receiver;

typedef struct {
    uint8_t *packet;
    uint16_t size; /* 0 when idle */
    uint16_t position;
    uint16_t checksum;   /* a stream's */
    uint16_t piece_size; /* a packet link's, as are the rest */
    uint8_t index;
    uint8_t serial;  /* below 64 */
    uint8_t repeats; /* further copies to send, if the packet needs fragments */
    uint8_t escaped; /* a stream's: the byte that is owed after an escape, or 0 */
} tnl_sender;

enum { TNL_LINK_PARTIAL, TNL_LINK_PACKET, TNL_LINK_BAD_CHECKSUM, TNL_LINK_MALFORMED };

struct tnl_link {
    /* Takes at most *size bytes, sets *size to the number taken, and returns TNL_LINK_... */
    int (*receive)(tnl_receiver *receiver, const uint8_t *bytes, size_t *size);
    /* Gives the next part of the packet, of which there must be one, and returns its size. Sets
     * sender->size to 0 after the last part. Returns 0 if the capacity will never do. */
    size_t (*send)(tnl_sender *sender, uint8_t *out, size_t capacity);
};

/* Starts on the packet that now lies in sender->packet. */
static inline void tnl_sender_load(tnl_sender *sender, size_t size, unsigned serial,
                                   unsigned repeats)
{
    sender->size = (uint16_t)size;
    sender->position = 0;
    sender->serial = (uint8_t)serial;
    sender->repeats = (uint8_t)repeats;
}

#endif
