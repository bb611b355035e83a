/* The two things that CUPTI tells: calls as they are made, and later what the GPU did for them. */
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>

#pragma GCC visibility push(hidden)

/* CUDA 13 has about 800 functions in either domain. */
#define CUDA_FUNCTION_LIMIT 2048

/* Whether cupti_note_call wants to hear of this function. It hears of no other. */
bool cupti_choose_call(CUpti_CallbackDomain domain, CUpti_CallbackId id, const char *name);
/* Notes a call of CUDA's runtime or driver, on the thread that makes it. */
void cupti_note_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                     const void *details);
/* Defines a kernel or a copy in the journal. Other kinds are ignored. */
void cupti_define_activity(const CUpti_Activity *activity);

#pragma GCC visibility pop
