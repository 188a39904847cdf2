/* Inversion by Fermat's little theorem. */
#include "field/invert.h"

#include "base/bytes.h"
#include "field/power.h"

void tnl_invert_start(tnl_invert_job *job, const tnl_field *a)
{
    tnl_copy(&job->scratch[TNL_POWER_BASE], a, sizeof *a);
    tnl_copy(&job->scratch[TNL_POWER_RESULT], a, sizeof *a);
    job->counter = 0;
}

bool tnl_invert_step(tnl_invert_job *job)
{
    return tnl_power_step(job->scratch, &job->counter, TNL_POWER_INVERSE);
}

void tnl_invert_finish(tnl_field *out, tnl_invert_job *job)
{
    tnl_copy(out, &job->scratch[TNL_POWER_RESULT], sizeof *out);
    tnl_wipe(job, sizeof *job);
}
