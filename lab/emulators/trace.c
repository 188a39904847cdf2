/* Unicorn hooks for trace.py. In Python they would take minutes for each handshake. */
#include <stdint.h>
#include <string.h>

enum { REGISTER_CPSR = 3, REGISTER_LR = 10, REGISTER_SP = 12 }; /* as Unicorn numbers them */
enum { READ = 16, WRITE = 17 };                                 /* likewise */
enum { IT_STATE = 0x0600FC00 };

/* Mirrored by _Log in trace.py. */
typedef struct {
    int (*read_register)(void *cpu, int name, void *value);
    int (*write_register)(void *cpu, int name, const void *value);
    int (*stop)(void *cpu);
    const uint32_t *exempt; /* entry points, ending with 0 */
    uint64_t *events;
    uint64_t capacity;
    uint64_t count;
    uint64_t blocks_left; /* ends an endless loop; Unicorn's own timeout keeps a thread spinning */
    uint32_t resume_at;   /* not 0 while inside an exempt call */
    uint32_t resume_sp;
} trace_log;

/* Mirrored by _Device. The host is little-endian, like the core. */
typedef struct {
    trace_log *log;
    uint8_t *memory;
    uint64_t start;
} traced_memory;

static void note(trace_log *log, uint64_t kind, uint64_t size, uint64_t address)
{
    if (log->resume_at == 0 && log->count++ < log->capacity) {
        log->events[log->count - 1] = kind << 56 | size << 32 | address;
    }
}

static uint32_t read_register(const trace_log *log, void *cpu, int name)
{
    uint32_t value = 0;
    log->read_register(cpu, name, &value);
    return value;
}

/* NOLINTBEGIN(misc-use-internal-linkage): Python finds the hooks by name. */
void on_block(void *cpu, uint64_t address, uint32_t size, trace_log *log)
{
    if (--log->blocks_left == 0) {
        log->stop(cpu);
    }
    if (log->resume_at != 0) {
        if (address != log->resume_at || read_register(log, cpu, REGISTER_SP) != log->resume_sp) {
            return;
        }
        log->resume_at = 0;
    }
    note(log, 0, size, address);
    for (const uint32_t *entry = log->exempt; *entry != 0; entry++) {
        if (*entry == address) {
            log->resume_at = read_register(log, cpu, REGISTER_LR) & ~1U;
            log->resume_sp = read_register(log, cpu, REGISTER_SP);
        }
    }
}

void on_access(void *cpu, int kind, uint64_t address, int size, int64_t value, trace_log *log)
{
    /* To call this hook Unicorn 2.1 stores the IT state, which it then never clears: an access in
     * an IT block would make later instructions conditional. The running block needs no copy. */
    uint32_t status = read_register(log, cpu, REGISTER_CPSR);
    if (status & IT_STATE) {
        status &= ~(uint32_t)IT_STATE;
        log->write_register(cpu, REGISTER_CPSR, &status);
    }
    (void)value;
    note(log, (uint64_t)kind, (uint64_t)size, address);
}

uint64_t on_read(void *cpu, uint64_t offset, unsigned size, const traced_memory *device)
{
    uint64_t value = 0;
    (void)cpu;
    note(device->log, READ, size, device->start + offset);
    memcpy(&value, device->memory + offset, size);
    return value;
}

void on_write(void *cpu, uint64_t offset, unsigned size, uint64_t value,
              const traced_memory *device)
{
    (void)cpu;
    note(device->log, WRITE, size, device->start + offset);
    memcpy(device->memory + offset, &value, size);
}
/* NOLINTEND(misc-use-internal-linkage) */
