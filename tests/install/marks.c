#include <weft.h>

int main(void)
{
    weft_region_begin("solve");
    weft_region_end("solve");
    return 0;
}
