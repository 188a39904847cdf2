#include "guests.h"

#include "board.h"
#include "storage.h"

enum { RULES = 253 }; /* the store's key */
enum { RULES_VERSION = 1, MOST_REVOKED = 32, KEY_DIGITS = 43 };

/* They are stored as one value, so no power cut leaves an issuer without its revocations. */
static struct {
    uint32_t revoked[MOST_REVOKED];
    uint8_t version;
    uint8_t issuer_count; /* 0 or 1 */
    uint8_t revoked_count;
    char name[TNL_PASS_MAX_AUDIENCE + 1]; /* may be empty */
    uint8_t issuer[TNL_PASS_KEY_SIZE];
} rules;

static char own_id[2 * ID_SIZE + 1];
static uint32_t seconds; /* since 1970; 0 until the owner sets them */
static uint32_t counted_ms;

void guests_tick(void)
{
    for (uint32_t now = board_millis(); now - counted_ms >= 1000; counted_ms += 1000) {
        seconds += seconds != 0;
    }
}

static uint32_t read_clock(void *context)
{
    (void)context;
    return seconds;
}

static const char *const audiences[] = {own_id, rules.name};
static tnl_guests guests = {
    .issuers = rules.issuer,
    .audiences = audiences,
    .audience_count = 2,
    .revoked = rules.revoked,
    .clock = read_clock,
};
const tnl_feature guests_feature = {.kind = &tnl_feature_guests, .settings = &guests};

static void load_rules(void)
{
    static const uint8_t none[sizeof rules];
    const uint8_t *stored = store_get(&board_flash, RULES, sizeof rules);
    copy((uint8_t *)&rules, stored ? stored : none, sizeof rules);
    if (!stored) {
        rules.version = RULES_VERSION;
    } else if (rules.version != RULES_VERSION) { /* They admit nobody, and are not replaced. */
        copy((uint8_t *)&rules, none, sizeof rules);
    }
    guests.issuer_count = rules.issuer_count;
    guests.revoked_count = rules.revoked_count;
}

/* What then holds is what the flash holds. */
static const char *save_rules(const char *success)
{
    bool saved =
        rules.version == RULES_VERSION && store_put(&board_flash, RULES, &rules, sizeof rules);
    load_rules();
    return saved ? success : "failed";
}

void guests_start(const uint8_t *public_key)
{
    line id;
    id.size = 0;
    append(&id, "", public_key);
    copy((uint8_t *)own_id, id.bytes, id.size);
    seconds = 0;
    counted_ms = board_millis();
    load_rules();
}

bool guests_forget(void)
{
    return store_remove(&board_flash, RULES);
}

/* From base64url without padding, since hexadecimal would not fit a message. */
static bool decode_key(uint8_t key[TNL_PASS_KEY_SIZE], const line *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; text->size == KEY_DIGITS && i < KEY_DIGITS; i++) {
        uint32_t value = 0;
        while (value < 64 && (uint8_t)digits[value] != text->bytes[i]) {
            value++;
        }
        if (value == 64) {
            return false;
        }
        bits = bits << 6 | value;
        count += 6;
        if (count >= 8) {
            count -= 8;
            *key++ = (uint8_t)(bits >> count);
        }
    }
    return text->size == KEY_DIGITS;
}

static const char *install_issuer(const line *text)
{
    if (says(text, "none", NULL)) {
        rules.issuer_count = 0; /* Its revocations stay, in case it comes back. */
        return save_rules("removed");
    }
    uint8_t key[TNL_PASS_KEY_SIZE];
    if (!decode_key(key, text)) {
        return NULL;
    }
    if (!same(rules.issuer, key, sizeof key)) {
        rules.revoked_count = 0;
    }
    copy(rules.issuer, key, sizeof key);
    rules.issuer_count = 1;
    return save_rules("installed");
}

static const char *take_name(const line *name)
{
    if (name->size > TNL_PASS_MAX_AUDIENCE) {
        return NULL;
    }
    for (size_t i = 0; i < name->size; i++) {
        if (name->bytes[i] < ' ') {
            return NULL;
        }
    }
    copy((uint8_t *)rules.name, name->bytes, name->size);
    rules.name[name->size] = '\0';
    return save_rules("named");
}

static const char *revoke(uint32_t serial)
{
    for (size_t i = 0; i < rules.revoked_count; i++) {
        if (rules.revoked[i] == serial) {
            return "revoked";
        }
    }
    if (rules.revoked_count == MOST_REVOKED) {
        return "full";
    }
    rules.revoked[rules.revoked_count++] = serial;
    return save_rules("revoked");
}

static const char *describe(line *answer)
{
    append(answer, rules.issuer_count ? "guests " : "guests none",
           rules.issuer_count ? rules.issuer : NULL);
    append(answer, " ", NULL);
    append_number(answer, rules.revoked_count);
    append(answer, rules.name[0] ? " " : "", NULL);
    return rules.name;
}

const char *guests_obey(const line *order, line *answer, const uint8_t *challenge)
{
    line rest;
    uint32_t number;
    if (take_word(&rest, order, "issuer ")) {
        return install_issuer(&rest);
    }
    if (take_word(&rest, order, "audience ")) {
        return take_name(&rest);
    }
    if (take_word(&rest, order, "revoke ")) {
        /* Without an issuer, the next would start with an empty list. */
        bool sound = take_number(&rest, &number) && rest.size == 0 && rules.issuer_count;
        return sound ? revoke(number) : NULL;
    }
    /* A time that was jammed and released later would set the clock back. */
    if (challenge && take_word(&rest, order, "time ") && take_number(&rest, &number) &&
        says(&rest, " ", challenge)) {
        seconds = number;
        counted_ms = board_millis();
    } else if (!says(order, "time", NULL)) {
        return says(order, "guests", NULL) ? describe(answer) : NULL;
    }
    append(answer, "time ", NULL);
    if (seconds != 0) {
        append_number(answer, seconds);
    }
    return seconds != 0 ? "" : "unset";
}
