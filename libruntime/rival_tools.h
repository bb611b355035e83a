/* An OpenMP runtime takes one OMPT tool at most. */
#pragma once

#pragma GCC visibility push(hidden)

/* Tells the user if that keeps weft or another tool out. */
void report_rival_tools(void);

#pragma GCC visibility pop
