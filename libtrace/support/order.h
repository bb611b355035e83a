/* For the comparison functions of sorts. */
#pragma once

/* -1, 0 or 1. A difference could overflow. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
