/* One page is current, and changes are appended to it. When it is full, what still counts is copied
 * to the next. A record and a page each begin to count with one last word: their seal. */
#include "store.h"

#define BLANK UINT32_MAX
#define FORMAT 0x01564B54U /* "TKV", version 1 */
#define VERSION_BITS 0xFF000000U

enum { FORMAT_WORD, GENERATION_WORD, FIRST_RECORD };

/* Sixteen bits beside their complement. A write or an erasure that is cut short moves bits in one
 * direction only, so it cannot leave a seal with another number. */
static uint32_t seal(uint16_t number)
{
    return ~(uint32_t)number << 16 | number;
}

static bool is_seal(uint32_t word)
{
    return word == seal((uint16_t)word);
}

/* A record is the seal of its key and size, and then the value. */

static uint8_t key_of(const uint32_t *record)
{
    return (uint8_t)*record;
}

static uint8_t size_of(const uint32_t *record)
{
    return (uint8_t)(*record >> 8);
}

static size_t record_words(uint8_t size)
{
    return 1 + ((size_t)size + 3) / 4;
}

typedef struct {
    const uint32_t *page; /* or NULL; the range is then empty, as for a page of another version */
    const uint32_t *first, *end, *limit;
} journal;

static bool is_newer(const uint32_t *page, const uint32_t *other)
{
    return (uint16_t)(page[GENERATION_WORD] - other[GENERATION_WORD]) <= INT16_MAX;
}

/* Only the current page tells: a cut in erasing or zeroing an older one may change its version. */
static bool is_of_another_version(const journal *log)
{
    return log->page != NULL && log->page[FORMAT_WORD] != FORMAT;
}

static void find_journal(journal *log, const store_flash *flash)
{
    log->page = log->first = log->end = log->limit = NULL;
    for (size_t i = 0; i < flash->pages; i++) {
        const uint32_t *page = flash->start + i * flash->page_words;
        if (((page[FORMAT_WORD] ^ FORMAT) & ~VERSION_BITS) == 0 && is_seal(page[GENERATION_WORD]) &&
            (log->page == NULL || is_newer(page, log->page))) {
            log->page = page;
            log->first = log->end = page + FIRST_RECORD;
            log->limit = page + flash->page_words;
        }
    }
    if (is_of_another_version(log)) {
        return;
    }
    while (log->end != log->limit && is_seal(*log->end) &&
           record_words(size_of(log->end)) <= (size_t)(log->limit - log->end)) {
        log->end += record_words(size_of(log->end));
    }
}

/* The key's last record, unless that is a removal. */
static const uint32_t *find_record(const journal *log, uint8_t key)
{
    const uint32_t *found = NULL;
    for (const uint32_t *at = log->first; at != log->end; at += record_words(size_of(at))) {
        if (key_of(at) == key) {
            found = size_of(at) != 0 ? at : NULL;
        }
    }
    return found;
}

static bool is_blank(const uint32_t *from, const uint32_t *limit)
{
    while (from != limit && *from == BLANK) {
        from++;
    }
    return from == limit;
}

static bool write_word(const store_flash *flash, const uint32_t *word, uint32_t value)
{
    flash->write(word, value);
    return *(const volatile uint32_t *)word == value;
}

static bool write_record(const store_flash *flash, const uint32_t *record, uint8_t key,
                         const void *value, uint8_t size)
{
    for (size_t done = 0; done < size; done += 4) {
        uint32_t word = BLANK;
        for (size_t i = 0; i < 4 && done + i < size; i++) {
            ((uint8_t *)&word)[i] = ((const uint8_t *)value)[done + i];
        }
        if (!write_word(flash, record + 1 + done / 4, word)) {
            return false;
        }
    }
    return write_word(flash, record, seal((uint16_t)((unsigned)size << 8 | key)));
}

/* The next record from here that outlives a change of this key, or the journal's end. */
static const uint32_t *next_kept(const journal *log, const uint32_t *at, uint8_t changed)
{
    while (at != log->end && (key_of(at) == changed || find_record(log, key_of(at)) != at)) {
        at += record_words(size_of(at));
    }
    return at;
}

static size_t kept_words(const journal *log, uint8_t changed)
{
    size_t words = 0;
    for (const uint32_t *at = log->first; (at = next_kept(log, at, changed)) != log->end;) {
        words += record_words(size_of(at));
        at += record_words(size_of(at));
    }
    return words;
}

/* Starts the next page with the change and all other values. The current one stays whole. */
static bool compact(const store_flash *flash, const journal *log, uint8_t key, const void *value,
                    uint8_t size)
{
    if (FIRST_RECORD + kept_words(log, key) + record_words(size) > flash->page_words) {
        return false;
    }
    bool wraps = log->page == NULL || log->limit == flash->start + flash->pages * flash->page_words;
    const uint32_t *page = wraps ? flash->start : log->limit;
    flash->erase(page);
    if (!is_blank(page, page + flash->page_words)) {
        return false;
    }
    const uint32_t *to = page + FIRST_RECORD;
    for (const uint32_t *at = log->first; (at = next_kept(log, at, key)) != log->end;) {
        if (!write_record(flash, to, key_of(at), at + 1, size_of(at))) {
            return false;
        }
        to += record_words(size_of(at));
        at += record_words(size_of(at));
    }
    uint16_t generation = log->page != NULL ? (uint16_t)(log->page[GENERATION_WORD] + 1) : 0;
    return write_record(flash, to, key, value, size) &&
           write_word(flash, page + FORMAT_WORD, FORMAT) &&
           write_word(flash, page + GENERATION_WORD, seal(generation));
}

const void *store_get(const store_flash *flash, uint8_t key, uint8_t size)
{
    journal log;
    find_journal(&log, flash);
    const uint32_t *record = find_record(&log, key);
    return record != NULL && size_of(record) == size ? record + 1 : NULL;
}

bool store_put(const store_flash *flash, uint8_t key, const void *value, uint8_t size)
{
    journal log;
    find_journal(&log, flash);
    if (is_of_another_version(&log)) {
        return false;
    }
    if (size == 0 && find_record(&log, key) == NULL) {
        return true;
    }
    /* All the rest must be blank: what a cut has left there could pass for a later record. */
    bool appends = log.page != NULL && record_words(size) <= (size_t)(log.limit - log.end) &&
                   is_blank(log.end, log.limit);
    return (appends && write_record(flash, log.end, key, value, size)) ||
           compact(flash, &log, key, value, size);
}

/* Upwards, so that a page loses its format before a half-zeroed word can pass for a seal. */
static bool zero_words(const store_flash *flash, const uint32_t *from, size_t count)
{
    for (; count > 0; count--, from++) {
        if (*from != BLANK && *from != 0 && !write_word(flash, from, 0)) {
            return false;
        }
    }
    return true;
}

/* After a store_put, the current page holds whole records and nothing else. Any other page may hold
 * copies that a cut has made unreadable, so all of it goes. */
bool store_put_secret(const store_flash *flash, uint8_t key, const void *value, uint8_t size)
{
    if (size == 0 || !store_put(flash, key, value, size)) {
        return false;
    }
    journal log;
    find_journal(&log, flash);
    const uint32_t *latest = find_record(&log, key);
    bool zeroed = true;
    for (const uint32_t *at = log.first; at != log.end; at += record_words(size_of(at))) {
        if (key_of(at) == key && at != latest) {
            zeroed &= zero_words(flash, at + 1, record_words(size_of(at)) - 1);
        }
    }
    for (size_t i = 0; i < flash->pages; i++) {
        const uint32_t *page = flash->start + i * flash->page_words;
        zeroed &= page == log.page || zero_words(flash, page, flash->page_words);
    }
    return zeroed;
}

bool store_remove(const store_flash *flash, uint8_t key)
{
    return store_put(flash, key, NULL, 0);
}
