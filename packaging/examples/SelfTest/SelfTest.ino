// Checks tinlatch's arithmetic on this board, and prints the verdict.
#include <tinlatch.h>

void setup()
{
    Serial.begin(115200);
    Serial.println(tnl_self_test() == TNL_OK ? "tinlatch: passed" : "tinlatch: FAILED");
}

void loop()
{
}
