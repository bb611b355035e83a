#include "libtrace/seal/sealer.h"

const struct seal_part device_seal_part = {0};
