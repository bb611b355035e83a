/* The forms of a report, each made from its JSON. */
#pragma once

#include "converters/analysis/analysis.h"

#define TEXT_MARK "Findings in "

/* Fits one screen, unless it has `all_rows`. */
void print_text(FILE *stream, const json_t *report, bool all_rows);
/* The report must have its timeline. Long tables and names in it are cut to bound the page. */
void print_page(FILE *stream, json_t *report);
